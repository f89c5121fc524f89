// The input and output facets of these runs.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[link:REPORTED]->(facet:Facet)
RETURN id, link.dataset, link.output, link.name, facet.lineageId, link.lineageStamp, link.hasFailure, link.lineageSlot
