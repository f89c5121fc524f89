// The grants on each dataset that hold at some time in a span.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (role:Role)-[held:GRANTED]->(dataset)
WHERE held.validFrom < $until AND held.validTo > $since
RETURN id, role.name, held.capabilities, held.visible, held.masked, held.hidden, held.rowFiltered, held.since, held.until
