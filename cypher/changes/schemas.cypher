// Every schema that each dataset has had, with when it began.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:HAS_SCHEMA]->(stated:Schema)
WHERE held.validFrom < $until AND held.validFrom < held.validTo
RETURN id, toString(held.validFrom), toString(held.validTo), stated.lineageId
