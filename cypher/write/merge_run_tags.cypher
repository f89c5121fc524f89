// Tags of runs, unless the graph has them.
UNWIND $rows AS row
MERGE (tag:RunTag {lineageId: row.id})
ON CREATE SET tag.key = row.key, tag.value = row.value, tag.source = row.source, tag.searchText = row.searchText
