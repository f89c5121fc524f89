// When an event first and last named each field.
UNWIND $ids AS id
MATCH (n:Field {lineageId: id})
RETURN n.lineageId, toString(n.firstSeen), toString(n.lastSeen)
