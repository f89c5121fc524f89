// Who sees a column now
// :param {namespace: 'acl://prod', dataset: 'portal.sales.customers', field: 'email'}
MATCH (:Dataset {namespace: $namespace, name: $dataset})-[:SAME_AS*0..]-(owner:Dataset)
MATCH graph = (owner)-[:HAS_FIELD]->(field:Field)<-[sees:SEES]-(role:Role)
WHERE toLower(field.name) = toLower($field)
MATCH (role)-[granted:GRANTED {current: true}]->(owner)
RETURN role.name AS role, sees.visibility AS visibility, granted.rowFiltered AS rowFiltered, collect(graph) AS graph
ORDER BY role
