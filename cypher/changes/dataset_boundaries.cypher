// The same as `boundaries`, for these datasets.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:IN_FORCE|GRANTED|HAS_SCHEMA|HAS_STATE]-()
WHERE held.validFrom < $until AND held.validTo >= $since
RETURN DISTINCT id, toString(held.validFrom) AS began, toString(held.validTo) AS ended
UNION
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(:Field)-[held:TAGGED]->(:Tag)
WHERE held.validFrom < $until AND held.validTo >= $since
RETURN DISTINCT id, toString(held.validFrom) AS began, toString(held.validTo) AS ended
