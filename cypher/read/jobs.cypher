// Jobs by id.
UNWIND $ids AS id
MATCH (n:Job {lineageId: id})
RETURN n.lineageId, n.namespace, coalesce(n.fullName, n.name), toString(n.firstSeen), toString(n.lastSeen), n.description
