// The names of the indexes. A constraint has one of its own name.
SHOW INDEXES YIELD name
