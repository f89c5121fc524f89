// How many runs there are. The index alone answers this.
MATCH (run:Run)
WHERE run.lineageId IS NOT NULL
RETURN count(*)
