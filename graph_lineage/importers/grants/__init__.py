"""A table of grants, as exported from a database, into role tags."""
