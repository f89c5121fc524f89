"""Calls to an object in a child process, which has an interpreter of its own and never outlives the server."""
