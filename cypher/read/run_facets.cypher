// Which facets these runs have.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[has:HAS_FACET]->(facet:Facet)
RETURN id, has.name, facet.lineageId
