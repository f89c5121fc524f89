// Each process of ours that has transactions open, and the age of its newest in milliseconds. See graph/lease.py.
SHOW TRANSACTIONS YIELD transactionId, metaData, elapsedTime, status
WHERE metaData.graphLineageOwner IS NOT NULL AND NOT status STARTS WITH 'Terminated'
RETURN metaData.graphLineageOwner AS owner, collect(transactionId) AS ids, min(elapsedTime.milliseconds) AS newest
