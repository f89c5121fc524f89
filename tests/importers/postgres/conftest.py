"""A database of the test's own, which is imported by a role that has no privilege."""

import psycopg
import pytest
from psycopg import sql

PASSWORD = "c0rrect-horse"


class Database:
    password = PASSWORD

    def __init__(self, server, connection):
        self.server, self.connection = server, connection
        self.release = connection.info.server_version // 10_000
        self.namespace = f"postgres://127.0.0.1:{server.port}"
        self.dsn = f"postgresql://importer:{PASSWORD}@127.0.0.1:{server.port}/shop"

    def run(self, statements):
        """As a superuser."""
        self.connection.execute(statements)

    def import_to(self, server, *flags):
        """Gives what the command says of the changes."""
        done = server.cli("import-postgres", self.dsn, *flags)
        assert done.exit_code == 0, done.output
        return done.stdout.rpartition(": ")[2].strip()


@pytest.fixture
def database(postgres_of_the_run):
    with psycopg.connect(postgres_of_the_run.uri, autocommit=True) as admin:
        admin.execute("CREATE DATABASE shop")
        admin.execute(f"CREATE ROLE importer LOGIN PASSWORD '{PASSWORD}'")
    try:
        with psycopg.connect(postgres_of_the_run.uri, dbname="shop", autocommit=True) as connection:
            yield Database(postgres_of_the_run, connection)
    finally:
        with psycopg.connect(postgres_of_the_run.uri, autocommit=True) as admin:
            admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'shop'")
            admin.execute("DROP DATABASE shop")
            made = admin.execute("SELECT rolname FROM pg_roles WHERE rolname !~ '^pg_' AND rolname <> current_user")
            admin.execute(sql.SQL("DROP ROLE {}").format(sql.SQL(",").join(sql.Identifier(*it) for it in made)))
