// The field edges, or else the dataset edges, of one interval of a mapping take another.
UNWIND $rows AS row
MATCH ()-[edge:FLOWS_TO|AFFECTS|RENAMED_TO|FEEDS]->()
WHERE edge.mapping = row.mapping AND edge.validFrom = datetime(row.movedFrom) AND (type(edge) = 'FEEDS') = row.feeds
SET edge.validFrom = datetime(row.validFrom), edge.validTo = datetime(row.validTo), edge.current = row.current
