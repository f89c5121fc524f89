// The newest runs with some of the words in their tags, and the rest in their job's name.
UNWIND $words AS word
MATCH (tag:RunTag)
WHERE tag.searchText CONTAINS toString(word)
MATCH (run:Run)-[:HAS_TAG]->(tag)
WITH run, collect(DISTINCT word) AS found,
     collect(DISTINCT CASE WHEN tag.value IS NULL THEN tag.key ELSE tag.key + '=' + tag.value END) AS tags
MATCH (run)-[:OF]->(job:Job)
WHERE all(wanted IN $words WHERE wanted IN found OR job.searchName CONTAINS wanted)
RETURN run.lineageId, tags
ORDER BY run.startedAt DESC, run.lineageId LIMIT $first
