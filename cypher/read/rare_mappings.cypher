// Whether any mapping is a rename, and whether any is approximate. Most graphs have neither, and need not look for them.
MATCH (mapping:Mapping)
WHERE mapping.renamedFrom > ''
RETURN 'rename' AS kind LIMIT 1
UNION ALL
MATCH (mapping:Mapping)
WHERE mapping.approximate = true
RETURN 'approximate' AS kind LIMIT 1
