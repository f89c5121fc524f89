// The runs that named a new run as their parent before it came.
UNWIND $rows AS row
MATCH (child:Run {parentKey: row.id})
MATCH (parent:Run {lineageId: row.id})
CREATE (child)-[:CHILD_OF]->(parent)
