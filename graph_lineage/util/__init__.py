"""Small helpers that know nothing of lineage: a cache, compression, lenient JSON and terminal text."""
