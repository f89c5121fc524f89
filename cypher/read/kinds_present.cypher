// Which of the rare things the graph holds at all. A trace need not look for the others.
MATCH (mapping:Mapping)
WHERE mapping.renamedFrom > ''
RETURN 'rename' AS kind LIMIT 1
UNION ALL
MATCH (mapping:Mapping)
WHERE mapping.approximate = true
RETURN 'approximate' AS kind LIMIT 1
UNION ALL
MATCH (mapping:Mapping)
WHERE mapping.writable = true
RETURN 'writable' AS kind LIMIT 1
UNION ALL
MATCH (:Dataset)-[:HAS_STATE]->(state:State)
WHERE state.name = 'EMPTIED'
RETURN 'emptied' AS kind LIMIT 1
