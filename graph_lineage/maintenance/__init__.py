"""Day two: backing up, checking and pruning a journal and its graph."""
