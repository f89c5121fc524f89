// The datasets that have each of these table names, if there are at least `$fewest`, and whether anything had written them by then.
UNWIND $ids AS name
MATCH (dataset:Dataset {tableName: name})
WHERE dataset.firstSeen < $until
WITH name, collect(dataset.lineageId) AS ids
WHERE size(ids) >= $fewest
UNWIND ids AS id
MATCH (dataset:Dataset {lineageId: id})
RETURN name, id, EXISTS { MATCH (mapping:Mapping)-[:WRITES]->(dataset) WHERE mapping.startTime < $until }
