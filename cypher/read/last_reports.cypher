// The last reports of one facet of one dataset: several if they tie.
UNWIND $rows AS row
CALL (row) {
  MATCH ()-[last:REPORTED]->()
  USING INDEX last:REPORTED(lineageSlot, lineageStamp)
  WHERE last.lineageSlot = row.slot AND last.lineageStamp IS NOT NULL
  RETURN last.lineageStamp AS stamp
  ORDER BY last.lineageSlot DESC, last.lineageStamp DESC LIMIT 1
}
MATCH ()-[link:REPORTED]->(facet)
USING INDEX link:REPORTED(lineageSlot, lineageStamp)
WHERE link.lineageSlot = row.slot AND link.lineageStamp = stamp
RETURN row.slot, stamp, facet.lineageId
