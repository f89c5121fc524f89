// One page of format 2's datasets.
MATCH (dataset:Dataset)
WHERE dataset.lineageId > $after
RETURN dataset.lineageId, dataset.namespace, coalesce(dataset.fullName, dataset.name)
ORDER BY dataset.lineageId LIMIT $first
