// The jobs that have written each dataset, or that last listed it as an output.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[:WRITES]->(dataset)
WHERE mapping.job <> ''
RETURN DISTINCT id, mapping.job AS job
UNION
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (listing:Job)-[:HAS_OUTPUT]->(dataset)
RETURN DISTINCT id, listing.lineageId AS job
