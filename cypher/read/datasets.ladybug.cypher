// A row for each: a list holds values of one type here.
UNWIND $ids AS id
MATCH (n:Dataset {lineageId: id})
OPTIONAL MATCH (n)-[:HAS_FIELD]->(field:Field)
WITH n, collect(field.name) AS names, collect(coalesce(field.type, '')) AS types,
     collect(coalesce(field.description, '')) AS descriptions
RETURN n.lineageId, n.lineageGroup, n.namespace, coalesce(n.fullName, n.name), toString(n.firstSeen), toString(n.lastSeen),
       toString(n.annotatedAt), n.type, n.subType, n.description, n.preferred, n.ignoresCase, n.renamed,
       n.caseCollisions, n.flatFields, names, types, descriptions
