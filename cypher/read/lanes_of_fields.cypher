// The mappings with an edge to or from a field of these datasets, each with its lane.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(:Field)-[edge:FLOWS_TO|AFFECTS]-()
WITH DISTINCT edge.mapping AS mappingId
MATCH (mapping:Mapping {lineageId: mappingId})
MATCH (mapping)-[held:IN_FORCE]->(:Dataset)
RETURN DISTINCT mappingId, held.lineageTimeline
