// The parent, inputs and outputs of each job, as columns 0, 1 and 2.
UNWIND $ids AS id
MATCH (job:Job {lineageId: id})
MATCH (job)-[:CHILD_OF]->(other:Job)
RETURN id, 0 AS side, other.lineageId AS other
UNION ALL
UNWIND $ids AS id
MATCH (job:Job {lineageId: id})
MATCH (job)-[:HAS_INPUT]->(other:Dataset)
RETURN id, 1 AS side, other.lineageId AS other
UNION ALL
UNWIND $ids AS id
MATCH (job:Job {lineageId: id})
MATCH (job)-[:HAS_OUTPUT]->(other:Dataset)
RETURN id, 2 AS side, other.lineageId AS other
