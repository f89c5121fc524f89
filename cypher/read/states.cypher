// Whether each dataset is dropped, and whether governed, at an instant.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:HAS_STATE]->(state:State)
WHERE held.validFrom < $until AND held.validTo > $since
RETURN id, state.name
