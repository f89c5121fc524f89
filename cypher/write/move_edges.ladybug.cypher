// There are no subqueries, and a relationship's type is called its label.
UNWIND $rows AS row
MATCH (:Field|Dataset)-[edge:FLOWS_TO|AFFECTS|RENAMED_TO|FEEDS]->(:Field|Dataset)
WHERE edge.mapping = row.mapping AND edge.validFrom = datetime(row.movedFrom) AND (label(edge) = 'FEEDS') = row.feeds
SET edge.validFrom = datetime(row.validFrom), edge.validTo = datetime(row.validTo), edge.current = row.current
