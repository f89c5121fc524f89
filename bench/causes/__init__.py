"""Root causes in the usual warehouse: `uv run python -m bench.causes --help`."""
