"""The HTTP APIs: parse, call, present."""
