// This product's indexes, but for those that serve a constraint.
SHOW INDEXES YIELD name, owningConstraint
WHERE name STARTS WITH 'graph_lineage_' AND owningConstraint IS NULL
RETURN name
