// The facets whose history is kept, as each dataset had them at an instant.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:HAS_PROPERTY]->(facet:Property)
WHERE held.validFrom < $until AND held.validTo > $since
RETURN id, facet.key, held.json
