import sqlite3
from contextlib import ExitStack, closing

import pytest

from graph_lineage.journal.opening import open_journal, open_shared
from graph_lineage.journal.sqlite import FILE_NAME


class SqliteStore:
    def __init__(self, folder):
        self.folder = folder

    def connect(self):
        return open_journal(self.folder)

    def sql(self, statement, *parameters):
        with closing(sqlite3.connect(self.folder / FILE_NAME)) as database, database:
            return database.execute(statement, parameters).fetchall()


class PostgresStore:
    def __init__(self, postgres):
        self.sql = postgres.sql
        self.connect = lambda: open_shared(postgres.uri)


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    """Where one journal is kept: `open()` it any number of times, or go behind it with `sql()`."""
    store = SqliteStore(tmp_path) if request.param == "sqlite" else PostgresStore(request.getfixturevalue("postgres"))
    with ExitStack() as opened:
        store.open = lambda: opened.enter_context(closing(store.connect()))
        yield store
