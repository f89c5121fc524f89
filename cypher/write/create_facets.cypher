// Facets never seen before.
UNWIND $rows AS row
CREATE (:Facet {lineageId: row.id, json: row.json})
