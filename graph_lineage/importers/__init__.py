"""Turn other tools' descriptions of lineage into ordinary events."""
