// Records the stage of an upgrade. Earlier releases refuse the graph from the first such stamp on.
MATCH (meta:LineageMeta {lineageId: 'graph'})
SET meta.format = $format, meta.token = $token
REMOVE meta.writer
