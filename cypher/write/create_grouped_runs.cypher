// Runs never seen before, with their links, on Neo4j. A group's runs link to the same nodes, which are found once.
// A run is [id, run id, state, started, ended, record, subject, roles, open, when it stated each mapping].
UNWIND $rows AS row
MATCH (job:Job {lineageId: row.job})
CALL (row) { UNWIND row.inputs AS id MATCH (dataset:Dataset {lineageId: id}) RETURN collect(dataset) AS inputs }
CALL (row) { UNWIND row.outputs AS id MATCH (dataset:Dataset {lineageId: id}) RETURN collect(dataset) AS outputs }
CALL (row) {
  UNWIND range(0, size(row.mappings) - 1) AS place
  MATCH (mapping:Mapping {lineageId: row.mappings[place]})
  RETURN collect([mapping, place]) AS applied
}
UNWIND row.runs AS given
CREATE (run:Run {lineageId: given[0], runId: given[1], job: row.job, state: given[2], startedAt: given[3],
                 endedAt: given[4], record: given[5], subject: given[6], roles: given[7]})-[:OF]->(job)
FOREACH (dataset IN inputs | CREATE (run)-[:READ_FROM]->(dataset))
FOREACH (dataset IN outputs | CREATE (run)-[:WROTE_TO]->(dataset))
FOREACH (each IN applied | FOREACH (mapping IN [each[0]] |
  CREATE (run)-[:APPLIED {mapping: row.mappings[each[1]], startedAt: given[3], statedAt: given[9][each[1]],
                          endedAt: given[4], open: given[8]}]->(mapping)))
