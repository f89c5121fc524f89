// The mappings that truncate each dataset and have no input, yet fill it: one of their runs says that it wrote rows.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[:WRITES]->(dataset)
WHERE mapping.effect = 'TRUNCATE' AND NOT mapping.hasInputs
WITH id, mapping
MATCH (mapping)<-[:APPLIED]-(:Run)-[wrote:WROTE_TO]->(written:Dataset)
WHERE written.lineageId = id AND wrote.rows > 0
RETURN DISTINCT mapping.lineageId
