// There are no subqueries, so this first finds where each mapping's last `$earlier` runs before the span begin.
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
MATCH (mapping)<-[applied:APPLIED]-(run:Run)
WHERE applied.endedAt < $before AND run.state = 'COMPLETE'
WITH id, list_reverse_sort(collect(CASE WHEN applied.endedAt < $after THEN applied.endedAt ELSE $never END)) AS times
WITH id, CASE WHEN size(times) > $earlier THEN times[CASE WHEN size(times) > $earlier THEN $earlier ELSE 1 END] ELSE $never END AS earliest
MATCH (again:Mapping {lineageId: id})
MATCH (again)<-[kept:APPLIED]-(done:Run)
WHERE kept.endedAt >= earliest AND kept.endedAt < $before AND done.state = 'COMPLETE'
OPTIONAL MATCH (done)-[wrote:WROTE_TO]->(output:Dataset)
WHERE output.lineageId = again.outputId
RETURN id, kept.endedAt, done.lineageId, wrote.rows, wrote.bytes, kept.sqlFacet
