// A run's input and output facets. Only those that can be a dataset's latest have a slot, and so an entry in the index.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (facet:Facet {lineageId: row.facet})
CREATE (run)-[:REPORTED {
  name: row.name, dataset: row.dataset, output: row.output, hasFailure: CASE WHEN row.hasFailure = true THEN true END,
  lineageStamp: row.stamp, lineageSlot: CASE WHEN row.counts = true THEN row.slot END
}]->(facet)
