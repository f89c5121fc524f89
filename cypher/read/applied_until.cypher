// When a mapping was last applied up to an instant: the last end, and the first statement of each run then under way.
CALL () {
  MATCH ()-[applied:APPLIED]->()
  USING INDEX SEEK applied:APPLIED(mapping, endedAt)
  WHERE applied.mapping = $id AND applied.endedAt <= $instant
  RETURN applied.endedAt AS instant
  ORDER BY applied.mapping DESC, applied.endedAt DESC LIMIT 1
  UNION ALL
  MATCH ()-[applied:APPLIED]->()
  USING INDEX SEEK applied:APPLIED(mapping, endedAt)
  WHERE applied.mapping = $id AND applied.endedAt > $instant AND applied.endedAt <= $horizon AND applied.statedAt <= $instant
  RETURN applied.statedAt AS instant
}
RETURN instant
