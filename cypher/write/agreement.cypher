// Stores the settings by which events are read into this graph. Null leaves the choice to the next server.
MATCH (meta:LineageMeta {lineageId: 'graph'})
SET meta.agreement = $agreement
