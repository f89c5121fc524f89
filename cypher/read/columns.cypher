// The columns of each dataset's schema at an instant.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:HAS_SCHEMA]->(stated:Schema)
WHERE held.validFrom < $until AND held.validTo > $since
MATCH (stated)-[listed:HAS_COLUMN]->(field:Field)
RETURN id, listed.position, field.name, listed.type, listed.description
