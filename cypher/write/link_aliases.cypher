// Two names of one dataset.
UNWIND $rows AS row
MATCH (one:Dataset {lineageId: row.id})
MATCH (other:Dataset {lineageId: row.other})
MERGE (one)-[:SAME_AS]->(other)
