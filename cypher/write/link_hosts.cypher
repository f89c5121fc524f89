// Datasets, each with its source.
UNWIND $rows AS row
MATCH (one:Dataset {lineageId: row.id})
MATCH (other:Source {lineageId: row.source})
CREATE (one)<-[:HOSTS]-(other)
