// Intervals that have changed, as `read/intervals` found them in this transaction.
UNWIND $rows AS row
MATCH ()-[held]->()
WHERE elementId(held) = row.element
DELETE held
