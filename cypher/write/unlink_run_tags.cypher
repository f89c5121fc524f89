// Takes all their tags from these runs, and gives the ids of those.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[link:HAS_TAG]->(tag:RunTag)
DELETE link
RETURN tag.lineageId
