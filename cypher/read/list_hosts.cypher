// Every dataset name of a namespace, with the source that hosts it.
MATCH (dataset:Dataset)
WHERE dataset.lineageId IS NOT NULL AND dataset.namespace = $namespace
OPTIONAL MATCH (source:Source)-[:HOSTS]->(dataset)
RETURN dataset.lineageId, coalesce(dataset.fullName, dataset.name), source.name
