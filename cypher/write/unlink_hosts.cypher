// Datasets that another source now hosts.
UNWIND $rows AS row
MATCH (dataset:Dataset {lineageId: row.id})
MATCH (dataset)<-[link:HOSTS]-(:Source)
DELETE link
