// The mappings that runs have applied to each dataset, but for those that only drop or empty it.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[:WRITES]->(dataset)
WHERE NOT mapping.defined AND (coalesce(mapping.effect, '') = '' OR mapping.hasInputs)
RETURN mapping.lineageId
