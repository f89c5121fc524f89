"""What a proposed change would break, affect and expose: the graph with it, against the graph without it."""
