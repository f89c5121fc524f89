// Copies of relationships that have the same properties set.
UNWIND $rows AS row
MATCH (start:<0> {lineageId: row.startId})
MATCH (other:<2> {lineageId: row.endId})
CREATE (start)-[:<1> {<3>}]->(other)
