// Fields whose aliases are to point to another of them.
UNWIND $rows AS row
MATCH (old:Field {lineageId: row.id})
MATCH (target:Field {lineageId: row.target})
MATCH (field:Field)-[link:ALIAS_OF]->(old)
CREATE (field)-[:ALIAS_OF]->(target)
DELETE link
