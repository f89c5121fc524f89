// There is no index on relationships, so this reads the mapping's runs.
MATCH (:Mapping {lineageId: $id})<-[applied:APPLIED]-(:Run)
WHERE applied.statedAt <= $instant
RETURN CASE WHEN applied.endedAt <= $instant THEN applied.endedAt ELSE applied.statedAt END AS instant
ORDER BY instant DESC LIMIT 1
