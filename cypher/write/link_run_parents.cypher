// The run that started each, if it has sent an event.
UNWIND $rows AS row
MATCH (one:Run {lineageId: row.id})
MATCH (other:Run {lineageId: row.parent})
CREATE (one)-[:CHILD_OF]->(other)
