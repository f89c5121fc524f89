// Every interval in which each dataset was dropped or renamed away.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:HAS_STATE]->(state:State)
WHERE state.name = 'DROPPED' AND held.validFrom < $until AND held.validFrom < held.validTo
RETURN id, toString(held.validFrom), toString(held.validTo), ''
