"""Small helpers that import nothing else of the product: a cache, compression, lenient JSON and terminal text."""
