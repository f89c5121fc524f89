// The field edges, or else the dataset edges, of one interval of a mapping take another.
UNWIND $rows AS row
WITH row, datetime(row.movedFrom) AS since
CALL (row, since) {
  MATCH ()-[edge:FLOWS_TO]->() USING INDEX SEEK edge:FLOWS_TO(mapping, validFrom)
  WHERE edge.mapping = row.mapping AND edge.validFrom = since AND NOT row.feeds RETURN edge
  UNION ALL
  MATCH ()-[edge:AFFECTS]->() USING INDEX SEEK edge:AFFECTS(mapping, validFrom)
  WHERE edge.mapping = row.mapping AND edge.validFrom = since AND NOT row.feeds RETURN edge
  UNION ALL
  MATCH ()-[edge:RENAMED_TO]->() USING INDEX SEEK edge:RENAMED_TO(mapping, validFrom)
  WHERE edge.mapping = row.mapping AND edge.validFrom = since AND NOT row.feeds RETURN edge
  UNION ALL
  MATCH ()-[edge:FEEDS]->() USING INDEX SEEK edge:FEEDS(mapping, validFrom)
  WHERE edge.mapping = row.mapping AND edge.validFrom = since AND row.feeds RETURN edge
}
SET edge.validFrom = datetime(row.validFrom), edge.validTo = datetime(row.validTo), edge.current = row.current
