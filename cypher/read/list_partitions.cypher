// By dataset and partition, the end of the last run that had written it by an instant, and of the last that had read it.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[link:WROTE_TO]-(run:Run)
WHERE CASE WHEN link.partition IS NOT NULL AND run.endedAt <= $instant AND NOT run.state IN ['FAIL', 'ABORT']
           THEN true ELSE false END
RETURN id, link.partition AS name, true AS wrote, max(run.endedAt) AS ended
UNION ALL
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[link:READ_FROM]-(run:Run)
WHERE CASE WHEN link.partition IS NOT NULL AND run.endedAt <= $instant THEN true ELSE false END
RETURN id, link.partition AS name, false AS wrote, max(run.endedAt) AS ended
