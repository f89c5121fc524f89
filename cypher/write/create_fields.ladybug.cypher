// Its lists count from 1.
UNWIND $rows AS row
MATCH (dataset:Dataset {lineageId: row.dataset})
UNWIND range(1, size(row.ids)) AS place
CREATE (dataset)-[:HAS_FIELD]->(:Field {lineageId: row.ids[place], name: row.names[place]})
