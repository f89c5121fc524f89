// Until when each dataset was last empty, after a DROP or a TRUNCATE.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:HAS_STATE]->(state:State)
WHERE state.name = 'EMPTIED'
WITH id, max(held.validTo) AS refilled
RETURN id, toString(refilled)
