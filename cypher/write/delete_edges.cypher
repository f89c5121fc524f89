// The field edges, or else the dataset edges, of one interval of a mapping.
UNWIND $rows AS row
MATCH ()-[edge:FLOWS_TO|AFFECTS|RENAMED_TO|FEEDS]->()
WHERE edge.mapping = row.mapping AND edge.validFrom = datetime(row.validFrom) AND (type(edge) = 'FEEDS') = row.feeds
DELETE edge
