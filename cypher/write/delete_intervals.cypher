// Intervals that have changed. Those of a row have one timeline and the same times.
UNWIND $rows AS row
WITH row.facts AS facts, row.timeline AS timeline, datetime(row.since) AS since, datetime(row.until) AS until
CALL (timeline, since, until) {
  MATCH ()-[r:IN_FORCE]->() USING INDEX SEEK r:IN_FORCE(lineageTimeline, validTo, validFrom)
  WHERE r.lineageTimeline = timeline AND r.validTo = until AND r.validFrom = since RETURN r
  UNION ALL
  MATCH ()-[r:HAS_SCHEMA]->() USING INDEX SEEK r:HAS_SCHEMA(lineageTimeline, validTo, validFrom)
  WHERE r.lineageTimeline = timeline AND r.validTo = until AND r.validFrom = since RETURN r
  UNION ALL
  MATCH ()-[r:HAS_STATE]->() USING INDEX SEEK r:HAS_STATE(lineageTimeline, validTo, validFrom)
  WHERE r.lineageTimeline = timeline AND r.validTo = until AND r.validFrom = since RETURN r
  UNION ALL
  MATCH ()-[r:TAGGED]->() USING INDEX SEEK r:TAGGED(lineageTimeline, validTo, validFrom)
  WHERE r.lineageTimeline = timeline AND r.validTo = until AND r.validFrom = since RETURN r
  UNION ALL
  MATCH ()-[r:HAS_PROPERTY]->() USING INDEX SEEK r:HAS_PROPERTY(lineageTimeline, validTo, validFrom)
  WHERE r.lineageTimeline = timeline AND r.validTo = until AND r.validFrom = since RETURN r
  UNION ALL
  MATCH ()-[r:GRANTED]->() USING INDEX SEEK r:GRANTED(lineageTimeline, validTo, validFrom)
  WHERE r.lineageTimeline = timeline AND r.validTo = until AND r.validFrom = since RETURN r
  UNION ALL
  MATCH ()-[r:SEES]->() USING INDEX SEEK r:SEES(lineageTimeline, validTo, validFrom)
  WHERE r.lineageTimeline = timeline AND r.validTo = until AND r.validFrom = since RETURN r
  UNION ALL
  MATCH ()-[r:SAW]->() USING INDEX SEEK r:SAW(lineageTimeline, validTo, validFrom)
  WHERE r.lineageTimeline = timeline AND r.validTo = until AND r.validFrom = since RETURN r
}
WITH r, facts WHERE r.lineageFact IN facts
DELETE r
