// The mappings that runs have applied to each dataset, but for those that only drop or empty it.
// One that truncates and has no input fills it too, if a run says that it wrote rows.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[:WRITES]->(dataset)
WHERE NOT mapping.defined AND (coalesce(mapping.effect, '') = '' OR mapping.hasInputs)
RETURN mapping.lineageId AS mappingId
UNION
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[:WRITES]->(dataset)
WHERE mapping.effect = 'TRUNCATE' AND NOT mapping.hasInputs
WITH mapping, dataset
WHERE EXISTS { MATCH (mapping)<-[:APPLIED]-(:Run)-[wrote:WROTE_TO]->(dataset) WHERE wrote.rows > 0 }
RETURN mapping.lineageId AS mappingId
