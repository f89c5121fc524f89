// Fields never seen before. Two lists cost far less to send than an object for each field.
UNWIND $rows AS row
MATCH (dataset:Dataset {lineageId: row.dataset})
UNWIND range(0, size(row.ids) - 1) AS place
CREATE (dataset)-[:HAS_FIELD]->(:Field {lineageId: row.ids[place], name: row.names[place]})
