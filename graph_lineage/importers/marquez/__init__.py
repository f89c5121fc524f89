"""Copies the event history of a Marquez server."""
