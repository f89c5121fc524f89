// Join, filter, group and sort keys of a whole write: one edge each, however wide the output.
UNWIND $rows AS row
WITH row, datetime(row.validFrom) AS validFrom, datetime(row.validTo) AS validTo
UNWIND row.items AS pair
MATCH (source:Field {lineageId: pair.source})
MATCH (target:Dataset {lineageId: pair.target})
CREATE (source)-[:AFFECTS {
  mapping: row.mapping, job: row.job, validFrom: validFrom, validTo: validTo, current: row.current, direct: row.direct,
  masking: row.masking, kinds: row.kinds, descriptions: row.descriptions, approximate: row.approximate,
  inferred: row.inferred, routes: row.routes
}]->(target)
