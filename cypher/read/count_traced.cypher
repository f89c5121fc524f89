// By dataset with a schema: its columns, those that a stated edge leads into now, and those with only inferred ones.
// A dataset with a nested field gets no row.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
WHERE NOT EXISTS { MATCH (dataset)-[:HAS_FIELD]->(part:Field) WHERE part.name CONTAINS '.' OR part.name CONTAINS '[' }
MATCH (dataset)-[held:HAS_SCHEMA]->(stated:Schema)
WHERE held.validTo > $since
MATCH (stated)-[:HAS_COLUMN]->(field:Field)
OPTIONAL MATCH (field)<-[edge:FLOWS_TO]-(:Field)
WHERE edge.current AND edge.mapping IS NOT NULL
WITH id, field, max(CASE WHEN edge.inferred THEN 1 WHEN NOT edge.inferred THEN 2 ELSE 0 END) AS best
RETURN id, count(*), count(CASE WHEN best = 2 THEN 1 END), count(CASE WHEN best = 1 THEN 1 END)
