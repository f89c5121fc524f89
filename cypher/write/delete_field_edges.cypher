// Every field edge of these mappings, before they are created again.
UNWIND $ids AS id
MATCH ()-[edge:FLOWS_TO|AFFECTS|RENAMED_TO]->()
WHERE edge.mapping = id AND edge.validFrom IS NOT NULL
DELETE edge
