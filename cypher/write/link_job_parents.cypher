// The job that each last ran under.
UNWIND $rows AS row
MATCH (one:Job {lineageId: row.id})
MATCH (other:Job {lineageId: row.other})
CREATE (one)-[:CHILD_OF]->(other)
