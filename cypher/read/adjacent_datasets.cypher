// The dataset names that ever fed these, or were fed by them.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:FEEDS]-(other:Dataset)
RETURN DISTINCT other.lineageId, other.lineageGroup
