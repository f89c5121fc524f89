// Field edges of new mappings, on Neo4j. Each field is found once, and the edges name it by its place in `$fields`.
CALL () {
  UNWIND range(0, size($fields) - 1) AS place
  OPTIONAL MATCH (field:Field {lineageId: $fields[place]})
  WITH field ORDER BY place
  RETURN collect([field]) AS found
}
UNWIND $rows AS row
UNWIND range(0, size(row.sources) - 1) AS edge
WITH row, found[row.sources[edge]][0] AS source, found[row.targets[edge]][0] AS target
WHERE source IS NOT NULL AND target IS NOT NULL
CREATE (source)-[:FLOWS_TO {mapping: row.mapping, current: row.current, direct: row.direct, masking: row.masking}]->(target)
