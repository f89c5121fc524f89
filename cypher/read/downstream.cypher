// These datasets and those downstream of them, each with the datasets that it feeds, in one round trip.
UNWIND $ids AS id
MATCH (:Dataset {lineageId: id})-[:FEEDS*0..12]->(dataset:Dataset)
WITH DISTINCT dataset LIMIT $first
RETURN dataset.lineageId, dataset.record, COLLECT { MATCH (dataset)-[:FEEDS]->(output:Dataset) RETURN DISTINCT output.lineageId }
