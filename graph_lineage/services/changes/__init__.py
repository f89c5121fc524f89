"""What changed and when, derived from the graph's intervals and runs, and which changes can explain a wrong value."""
