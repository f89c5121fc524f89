// Mappings never seen before.
UNWIND $rows AS row
MATCH (output:Dataset {lineageId: row.output})
CREATE (:Mapping {
  lineageId: row.id, name: row.name, job: row.job, outputId: row.output, inputIds: row.inputs, hasInputs: row.hasInputs,
  defined: row.defined, effect: row.effect, renamedFrom: row.renamedFrom, approximate: row.approximate,
  inferred: row.inferred, statesFields: row.statesFields, hasOperations: row.hasOperations,
  writable: row.writable, unread: row.unread, targets: row.targets, columns: row.columns, fields: row.fields,
  sourceIds: row.sources, addsUp: row.addsUp
})-[:WRITES]->(output)
