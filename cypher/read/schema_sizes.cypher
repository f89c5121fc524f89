// The schemas that each dataset had before a span's end: when each began, whether it holds in the span, and its width.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:HAS_SCHEMA]->(stated:Schema)
WHERE held.validFrom < $until
WITH id, stated, min(held.validFrom) AS began, max(held.validTo) AS ended
RETURN id, stated.lineageId, toString(began), ended > $since, COUNT { MATCH (stated)-[:HAS_COLUMN]->(:Field) }
