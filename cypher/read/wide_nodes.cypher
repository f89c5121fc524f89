// Those of these fields and datasets that have more than `$widest` edges on one side, ended ones included.
UNWIND $ids AS id
MATCH (node:Field|Dataset {lineageId: id})
WHERE CASE WHEN $datasets AND $backward THEN COUNT { (node)<-[:FEEDS]-() }
           WHEN $datasets THEN COUNT { (node)-[:FEEDS]->() }
           WHEN $backward THEN COUNT { (node)<-[:FLOWS_TO|AFFECTS]-() }
           ELSE COUNT { (node)-[:FLOWS_TO|AFFECTS]->() } END > $widest
RETURN id
