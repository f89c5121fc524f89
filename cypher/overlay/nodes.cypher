// Nodes of one label by id, with every property.
UNWIND $ids AS id
MATCH (n:<0> {lineageId: id})
RETURN collect([id, properties(n)]) AS rows
