// A source's datasets
// :param {namespace: 'postgres://shop-db:5432', source: 'shop'}
MATCH graph = (:Source {namespace: $namespace, name: $source})-[:HOSTS]->(hosted:Dataset)
MATCH (hosted)-[:SAME_AS]-*(named)
WITH DISTINCT graph, hosted, named
OPTIONAL MATCH (named)-[state:HAS_STATE WHERE state.validTo.year = 9999]->(:State {name: 'DROPPED'})
RETURN hosted.name AS dataset, hosted.type AS type, hosted.description AS description, count(state) > 0 AS dropped, graph
ORDER BY dataset
