// The jobs that were ever declared to read or write one of these datasets.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:FEEDS*0..1]->(output:Dataset)
WITH DISTINCT output
MATCH (job:Job)-[:DECLARES]->(:Mapping)-[:WRITES]->(output)
RETURN DISTINCT job.lineageId
