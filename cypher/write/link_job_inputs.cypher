// What a job reads, by the last event that listed inputs.
UNWIND $rows AS row
MATCH (one:Job {lineageId: row.id})
MATCH (other:Dataset {lineageId: row.other})
CREATE (one)-[:HAS_INPUT]->(other)
