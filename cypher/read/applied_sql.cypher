// The last run that applied each mapping within a window, with its SQL facet: one seek each.
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
WITH id, $before + mapping.longestRun AS horizon,
     CASE WHEN mapping.openSince IS NULL OR mapping.openSince.epochSeconds * 1000000 > $after THEN $after
          ELSE mapping.openSince.epochSeconds * 1000000 END AS earliest
CALL (id, earliest, horizon) {
  MATCH (run:Run)-[applied:APPLIED]->()
  USING INDEX SEEK applied:APPLIED(mapping, endedAt)
  WHERE applied.mapping = id AND applied.endedAt >= earliest AND applied.endedAt < horizon
    AND (applied.endedAt >= $after OR applied.open) AND applied.startedAt < $before AND applied.statedAt <= $stated
  RETURN run, applied
  ORDER BY applied.mapping DESC, applied.endedAt DESC, run.lineageId DESC LIMIT 1
}
OPTIONAL MATCH (facet:Facet {lineageId: applied.sqlFacet})
RETURN id, applied.endedAt, run.lineageId, facet.json
