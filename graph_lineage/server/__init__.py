"""One running server: its journal, its graph, and the projector between them."""
