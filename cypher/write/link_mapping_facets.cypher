// The steps behind a mapping.
UNWIND $rows AS row
MATCH (one:Mapping {lineageId: row.id})
MATCH (other:Facet {lineageId: row.facet})
CREATE (one)-[:HAS_FACET {name: row.name}]->(other)
