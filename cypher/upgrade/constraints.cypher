// Format 1's constraints, but for those of the two labels that every format has. Those of later formats stay as they are.
SHOW CONSTRAINTS YIELD name
WHERE name IN ['graph_lineage_dataset', 'graph_lineage_field', 'graph_lineage_job', 'graph_lineage_run',
               'graph_lineage_mapping', 'graph_lineage_source', 'graph_lineage_role', 'graph_lineage_document',
               'graph_lineage_change']
RETURN name
