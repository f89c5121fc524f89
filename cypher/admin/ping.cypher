// Shows that Neo4j answers.
RETURN 1
