// Marks a change made outside a batch, so that every cache starts again.
MATCH (meta:LineageMeta {lineageId: 'graph'})
SET meta.token = $token, meta.version = meta.version + 1
