"""The journal in PostgreSQL, which any number of servers share. It needs the `postgres` extra."""
