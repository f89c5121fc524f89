// There are no stored degrees, so this counts the edges on both sides.
UNWIND $ids AS id
MATCH (node:Field {lineageId: id})
MATCH (node)-[:FLOWS_TO|AFFECTS]-()
WITH id, count(*) AS edges WHERE edges > $widest
RETURN id
UNION ALL
UNWIND $ids AS id
MATCH (node:Dataset {lineageId: id})
MATCH (node)-[:AFFECTS|FEEDS]-()
WITH id, count(*) AS edges WHERE edges > $widest
RETURN id
