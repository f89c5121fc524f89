// Copies of nodes that have the same properties set.
UNWIND $rows AS row
CREATE (:<0> {<1>})
