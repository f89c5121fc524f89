// The names in each of these groups.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageGroup: id})
RETURN id, dataset.lineageId
