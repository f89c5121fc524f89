"""A PostgreSQL database's relations, views and effective access, as ordinary events."""
