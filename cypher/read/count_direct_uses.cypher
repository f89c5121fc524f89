// By dataset name, the most current direct edges that leave any one of its fields. An empty namespace matches all.
MATCH (dataset:Dataset)
WHERE dataset.lineageId IS NOT NULL AND ($namespace = '' OR dataset.namespace = $namespace OR dataset.lineageGroup IS NOT NULL)
MATCH (dataset)-[:HAS_FIELD]->(source:Field)
WITH dataset, max(COUNT { MATCH (source)-[edge:FLOWS_TO]->(:Field) WHERE edge.current AND edge.direct }) AS most
WHERE most > 0
RETURN dataset.lineageId, dataset.lineageGroup, most
