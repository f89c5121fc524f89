// A job's latest facets.
UNWIND $rows AS row
MATCH (one:Job {lineageId: row.id})
MATCH (other:Facet {lineageId: row.facet})
CREATE (one)-[:HAS_FACET {name: row.name}]->(other)
