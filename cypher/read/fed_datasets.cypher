// The datasets that these ever fed. Without `$every`, only those that were emptied or renamed, or have other names that may be.
UNWIND $ids AS id
MATCH (source:Dataset {lineageId: id})
MATCH (source)-[:FEEDS]->(target:Dataset)
WITH DISTINCT id, target
WHERE $every OR target.renamed OR target.lineageGroup > ''
   OR EXISTS { MATCH (target)-[:HAS_STATE]->(state:State) WHERE state.name = 'EMPTIED' }
RETURN id, target.lineageId
