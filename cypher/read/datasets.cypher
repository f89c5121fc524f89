// Dataset names, each with the names, types and descriptions of its fields.
UNWIND $ids AS id
MATCH (n:Dataset {lineageId: id})
OPTIONAL MATCH (n)-[:HAS_FIELD]->(field:Field)
WITH n, collect(field.name) AS names, collect(coalesce(field.type, '')) AS types,
     collect(coalesce(field.description, '')) AS descriptions
RETURN collect([
  n.lineageId, n.lineageGroup, n.namespace, coalesce(n.fullName, n.name), toString(n.firstSeen), toString(n.lastSeen),
  toString(n.annotatedAt), n.type, n.subType, n.description, n.preferred, n.ignoresCase, n.renamed,
  n.caseCollisions, n.flatFields, names, types, descriptions
]) AS rows
