// Those of these shared nodes that nothing points to any more.
UNWIND $rows AS row
MATCH (n:Schema|Tag|Property|State|Owner|Role {lineageId: row.id})
WHERE NOT EXISTS { MATCH (n)<-[:HAS_SCHEMA|TAGGED|HAS_PROPERTY|HAS_STATE|OWNED_BY]-() }
  AND NOT EXISTS { MATCH (n)-[:GRANTED]->() }
DETACH DELETE n
