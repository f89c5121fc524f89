// Two names that an admin has said are different datasets. The link starts at the lower id.
UNWIND $rows AS row
MATCH (one:Dataset {lineageId: row.id})
MATCH (other:Dataset {lineageId: row.other})
CREATE (one)-[:DISTINCT_FROM]->(other)
