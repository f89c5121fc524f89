// By dataset name: whether it is dropped, whether a dataset feeds it now, and whether `count_traced` can count its
// fields. It must have one name, never have been renamed, and have no field spelled like another.
UNWIND $ids AS id
MATCH (n:Dataset {lineageId: id})
RETURN n.lineageId, n.namespace,
  EXISTS { MATCH (n)-[held:HAS_STATE]->(:State {name: 'DROPPED'}) WHERE held.validTo > $since },
  EXISTS { MATCH (mapping:Mapping)-[held:IN_FORCE]->(n) WHERE held.validTo > $since AND mapping.hasInputs },
  n.lineageGroup IS NULL AND NOT n.renamed AND n.caseCollisions IS NULL
