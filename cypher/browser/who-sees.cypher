// Who sees a column now
// :param {namespace: 'acl://prod', dataset: 'portal.sales.customers', field: 'email'}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(named)
WITH DISTINCT named
MATCH graph = (named)-[:HAS_FIELD]->(field:Field WHERE toLower(field.name) = toLower($field))<-[sees:SEES]-(role:Role)
MATCH (role)-[granted:GRANTED {current: true}]->(named)
RETURN role.name AS role, sees.visibility AS visibility, granted.rowFiltered AS rowFiltered, collect(graph) AS graph
ORDER BY role
