// The first DROP or TRUNCATE of a dataset since a run started, of those that left it empty beyond the run's end.
UNWIND $rows AS row
MATCH (dataset:Dataset {lineageId: row.id})
MATCH (dataset)-[held:HAS_STATE]->(state:State)
WHERE state.name = 'EMPTIED' AND held.validFrom >= datetime(row.started) AND held.validTo > datetime(row.ended)
WITH row.number AS number, min(held.validFrom) AS emptied
RETURN number, toString(emptied)
