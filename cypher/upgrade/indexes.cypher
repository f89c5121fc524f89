// Format 1's indexes.
SHOW INDEXES YIELD name
WHERE name IN ['graph_lineage_runs_by_time', 'graph_lineage_runs_by_job', 'graph_lineage_applications']
RETURN name
