// The tags that these jobs have at an instant.
UNWIND $ids AS id
MATCH (job:Job {lineageId: id})
MATCH (job)-[tagged:TAGGED]->(tag:Tag)
WHERE tagged.validFrom < $until AND tagged.validTo > $since
RETURN id, tag.key, tagged.value, tagged.source
