"""Backup, verify and prune, for a journal and its graph."""
