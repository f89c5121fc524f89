// Claims on alerts that are too old for any server to send.
MATCH (alert:LineageAlert)
WHERE alert.lineageId >= '' AND alert.time < $before
DELETE alert
