// Fields never seen before.
UNWIND $rows AS row
MATCH (dataset:Dataset {lineageId: row.datasetId})
CREATE (dataset)-[:HAS_FIELD]->(:Field {
  lineageId: row.id, datasetId: row.datasetId, namespace: row.namespace, dataset: row.dataset, name: row.name,
  searchName: row.searchName, type: row.type, description: row.description,
  firstSeen: datetime(row.firstSeen), lastSeen: datetime(row.lastSeen)
})
