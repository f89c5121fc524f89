// By dataset name, the most current direct edges that leave any one of its fields.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(source:Field)
WITH dataset, max(COUNT { MATCH (source)-[edge:FLOWS_TO]->(:Field) WHERE edge.current AND edge.direct }) AS most
WHERE most > 0
RETURN dataset.lineageId, dataset.namespace, dataset.lineageGroup, most
