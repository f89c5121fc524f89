// Field edges, for one interval of their mapping. Those of a row have the same properties.
UNWIND $rows AS row
WITH row, datetime(row.validFrom) AS validFrom, datetime(row.validTo) AS validTo
UNWIND row.items AS pair
MATCH (source:Field {lineageId: pair.source})
MATCH (target:Field {lineageId: pair.target})
CREATE (source)-[:FLOWS_TO {
  mapping: row.mapping, job: row.job, validFrom: validFrom, validTo: validTo, current: row.current, direct: row.direct,
  masking: row.masking, kinds: row.kinds, descriptions: row.descriptions, approximate: row.approximate,
  inferred: row.inferred, routes: row.routes
}]->(target)
