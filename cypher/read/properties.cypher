// What people have noted about each dataset's fields, at an instant.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(field:Field)-[held:HAS_PROPERTY]->(noted:Property)
WHERE held.validFrom < $until AND held.validTo > $since
RETURN id, field.name, noted.key, held.json
