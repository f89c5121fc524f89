// There are no subqueries, and a relationship's type is called its label.
UNWIND $rows AS row
MATCH (:Field|Dataset)-[edge:FLOWS_TO|AFFECTS|RENAMED_TO|FEEDS]->(:Field|Dataset)
WHERE edge.mapping = row.mapping AND edge.validFrom = datetime(row.validFrom) AND (label(edge) = 'FEEDS') = row.feeds
DELETE edge
