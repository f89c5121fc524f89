// Which of these facets are stored.
UNWIND $ids AS id
MATCH (n:Facet {lineageId: id})
RETURN n.lineageId
