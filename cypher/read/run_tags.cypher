// The tags of these runs.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[:HAS_TAG]->(tag:RunTag)
RETURN id, tag.key, tag.value, tag.source
