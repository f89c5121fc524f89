// The settings by which events are read into this graph, as JSON. See graph/agreement.py.
MATCH (meta:LineageMeta {lineageId: 'graph'})
RETURN meta.agreement
