// The first journal to ask for an alert sends it. Gives those that fall to this one.
UNWIND $rows AS row
MERGE (alert:LineageAlert {lineageId: row.id})
ON CREATE SET alert.journal = $journal, alert.time = row.time
WITH alert WHERE alert.journal = $journal
RETURN alert.lineageId
