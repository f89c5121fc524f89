// The dataset names that ever fed these, gave them a field, or were fed by them.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:FEEDS]-(other:Dataset)
RETURN DISTINCT other.lineageId AS id, other.lineageGroup AS aliasGroup
UNION
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[:WRITES]->(dataset)
UNWIND mapping.sourceIds AS source
WITH DISTINCT source
MATCH (other:Dataset {lineageId: source})
RETURN other.lineageId AS id, other.lineageGroup AS aliasGroup
