// The first and the last instant at which an event named a dataset, and the same for jobs.
MATCH (n:Dataset) WHERE n.lineageId IS NOT NULL
RETURN toString(min(n.firstSeen)) AS first, toString(max(n.lastSeen)) AS last
UNION ALL
MATCH (n:Job) WHERE n.lineageId IS NOT NULL
RETURN toString(min(n.firstSeen)) AS first, toString(max(n.lastSeen)) AS last
