// The dataset names that a write has touched since a version of the graph, and whether it changed more than times and runs.
MATCH (n:Dataset)
WHERE n.lineageTouched > $version
RETURN n.lineageId, n.lineageGroup, n.lineageChanged > $version
