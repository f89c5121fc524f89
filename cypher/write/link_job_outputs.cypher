// What a job writes, by the last event that listed outputs.
UNWIND $rows AS row
MATCH (one:Job {lineageId: row.id})
MATCH (other:Dataset {lineageId: row.other})
CREATE (one)-[:HAS_OUTPUT]->(other)
