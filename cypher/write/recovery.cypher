// What servers note in order to carry on after a crash.
MERGE (notes:LineageRecovery {lineageId: 'graph'})
SET notes.json = $json
