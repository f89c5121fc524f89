"""Column lineage worked out from SQL text. Only the worker process parses."""
