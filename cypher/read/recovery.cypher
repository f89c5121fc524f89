// What servers have noted in order to carry on after a crash.
MATCH (notes:LineageRecovery {lineageId: 'graph'})
RETURN notes.json
