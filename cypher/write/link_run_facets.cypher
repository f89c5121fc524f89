// A run's latest facets.
UNWIND $rows AS row
MATCH (one:Run {lineageId: row.id})
MATCH (other:Facet {lineageId: row.facet})
CREATE (one)-[:HAS_FACET {name: row.name}]->(other)
