// Those of these fields and datasets that have more than `$widest` edges on one side, ended ones included.
UNWIND $ids AS id
MATCH (node:Field|Dataset {lineageId: id})
WHERE CASE WHEN $backward THEN COUNT { (node)<-[:FLOWS_TO|AFFECTS|FEEDS]-() }
           ELSE COUNT { (node)-[:FLOWS_TO|AFFECTS|FEEDS]->() } END > $widest
RETURN id
