// Events that no longer bear on a dataset's grants, or are about to be created again.
UNWIND $rows AS row
MATCH (n:GrantEvent {lineageId: row.id})
DETACH DELETE n
