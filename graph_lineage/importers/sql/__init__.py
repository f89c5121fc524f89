"""Files of DDL and scripts into events."""
