// Which facets these datasets, jobs, runs or mappings have.
UNWIND $ids AS id
MATCH (n:Dataset|Job|Run|Mapping {lineageId: id})
MATCH (n)-[has:HAS_FACET]->(facet:Facet)
RETURN id, has.name, facet.lineageId
