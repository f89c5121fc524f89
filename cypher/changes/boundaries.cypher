// The intervals that begin or end within a span, of all that decides an exposure: lineage, grants, schemas, states and tags.
MATCH (dataset:Dataset)<-[held:IN_FORCE|GRANTED]-()
WHERE held.validFrom >= $since AND held.validFrom < $until OR held.validTo >= $since AND held.validTo < $until
RETURN DISTINCT dataset.lineageId AS id, toString(held.validFrom) AS began, toString(held.validTo) AS ended
UNION
MATCH (dataset:Dataset)-[held:HAS_SCHEMA|HAS_STATE]->()
WHERE held.validFrom >= $since AND held.validFrom < $until OR held.validTo >= $since AND held.validTo < $until
RETURN DISTINCT dataset.lineageId AS id, toString(held.validFrom) AS began, toString(held.validTo) AS ended
UNION
MATCH (field:Field)-[held:TAGGED]->(:Tag)
WHERE held.validFrom >= $since AND held.validFrom < $until OR held.validTo >= $since AND held.validTo < $until
RETURN DISTINCT field.datasetId AS id, toString(held.validFrom) AS began, toString(held.validTo) AS ended
