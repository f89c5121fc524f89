// Mappings by id.
UNWIND $ids AS id
MATCH (n:Mapping {lineageId: id})
RETURN collect([
  n.lineageId, n.outputId, n.job, n.defined, n.inputIds, n.hasInputs, n.statesFields, coalesce(n.renamedFrom, ''),
  n.approximate, n.inferred, n.targets, n.columns, n.hasOperations, n.writable, coalesce(n.unread, ''),
  n.sourceIds, n.addsUp, coalesce(n.sql, '') <> '',
  toString(n.startTime), toString(n.statedTime), toString(n.endTime), n.longestRun, toString(n.openSince)
]) AS rows
