"""Traversal: where a field or a dataset comes from, and where it goes."""
