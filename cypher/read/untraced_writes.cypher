// Each job's writes without column lineage, of any time, into the outputs that it last listed. A run that truncates may fill too.
UNWIND $ids AS id
MATCH (job:Job {lineageId: id})
MATCH (job)-[:HAS_OUTPUT]->(:Dataset)<-[:WRITES]-(mapping:Mapping)
WHERE mapping.job = id AND NOT mapping.statesFields AND coalesce(mapping.effect, '') IN ['', 'TRUNCATE']
RETURN id, mapping.lineageId
