"""Column lineage worked out from SQL text. A server parses only in its worker process."""
