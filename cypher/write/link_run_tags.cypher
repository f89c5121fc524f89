// A run's tags.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (tag:RunTag {lineageId: row.tag})
CREATE (run)-[:HAS_TAG]->(tag)
