"""What runs in the child processes of a server on Neo4j."""
