// What is known of each field.
UNWIND $ids AS id
MATCH (n:Field {lineageId: id})
RETURN n.lineageId, n.type, n.description, toString(n.firstSeen), toString(n.lastSeen)
