// Fields never seen before. Those of a row have the same dataset and times.
UNWIND $rows AS row
MATCH (dataset:Dataset {lineageId: row.datasetId})
WITH row, dataset, datetime(row.firstSeen) AS firstSeen, datetime(row.lastSeen) AS lastSeen
UNWIND row.items AS item
CREATE (dataset)-[:HAS_FIELD]->(:Field {
  lineageId: item.id, datasetId: row.datasetId, namespace: row.namespace, dataset: row.dataset, name: item.name,
  searchName: item.searchName, type: item.type, description: item.description, firstSeen: firstSeen, lastSeen: lastSeen
})
