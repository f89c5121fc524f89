// Every interval in which a mapping gave each dataset's field edges or dataset edges.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[held:IN_FORCE]->(dataset)
WHERE held.validFrom < $until
RETURN id, toString(held.validFrom), toString(held.validTo), mapping.lineageId, held.part
