// One page of the datasets of format 2 or 3.
MATCH (dataset:Dataset)
WHERE dataset.lineageId > $after
RETURN dataset.lineageId, dataset.namespace, coalesce(dataset.fullName, dataset.name)
ORDER BY dataset.lineageId LIMIT $first
