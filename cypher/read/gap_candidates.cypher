// Those of these datasets with a write that does not plainly name all its inputs and list all its fields.
UNWIND $ids AS id
MATCH (output:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[held:IN_FORCE]->(output)
WHERE held.part = 'inputs' AND ($window OR (held.validFrom < $until AND held.validTo > $since))
WITH DISTINCT id, mapping, output
OPTIONAL MATCH (output)-[:HAS_FIELD]->(field:Field)
WITH id, mapping, output, count(field) AS fields
WHERE NOT mapping.statesFields OR mapping.unread IS NOT NULL OR output.lineageGroup IS NOT NULL
   OR size(mapping.sourceIds) < size(mapping.inputIds) OR size(mapping.targets) <> fields
RETURN DISTINCT output.namespace, output.name, id
