// Facets by id.
UNWIND $ids AS id
MATCH (facet:Facet {lineageId: id})
RETURN facet.lineageId, facet.json
