// One page of format 1's datasets.
MATCH (dataset:Dataset)
WHERE dataset.lineageId > $after
RETURN dataset.lineageId, dataset.namespace, dataset.name, dataset.record
ORDER BY dataset.lineageId LIMIT $first
