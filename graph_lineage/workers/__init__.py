"""Calls to an object in a worker process, which has an interpreter of its own and never outlives the server."""
