"""Folders and files of SQL as a snapshot, for `import-sql` and `check --sql`."""

import os
from collections.abc import Iterable, Sequence
from functools import partial

from graph_lineage.cli.files import find_files, read_text
from graph_lineage.cli.imports import with_progress
from graph_lineage.cli.options import Command, option
from graph_lineage.client import Client
from graph_lineage.importers.snapshot import Snapshot
from graph_lineage.importers.sql.events import SqlFile
from graph_lineage.importers.sql.imported import earlier_imports
from graph_lineage.importers.sql.places import Place, places_of
from graph_lineage.importers.sql.snapshots import Options, change_snapshot, import_snapshot

SQL_SUFFIXES = (".sql", ".ddl", ".hql", ".pgsql", ".psql", ".bql")


def sql_options(command: Command) -> Command:
    """Adds the flags that arrive as `dialect`, `database`, `schema` and `name`, as `read_sql` takes them."""
    for flag, text in (
        ("--name", "What to call the folder in the graph. [default: its path in its Git repository, or its name]"),
        ("--schema", "The schema of tables that the SQL names without one. [default: the dialect's]"),
        ("--database", "The database of tables that the SQL names without one."),
        ("--dialect", "The SQL dialect, such as postgres, snowflake or tsql. [default: by the namespace]"),
    ):
        command = option(flag, help=text)(command)
    return command


def read_sql(
    paths: Sequence[str],
    namespace: str,
    *,
    dialect: str | None = None,
    database: str | None = None,
    schema: str | None = None,
    name: str | None = None,
    graph: Client | None = None,
    role_prefix: str | None = None,
) -> Snapshot:
    """With `graph`, as a change to what that server holds."""
    places = places_of(paths, name, list(earlier_imports(graph, namespace)) if graph else ())
    files, options = _read(places), Options(namespace, dialect, database, schema)
    progress = partial(with_progress, unit="files")
    if graph:
        return change_snapshot(places, files, options, progress, graph, role_prefix)
    return import_snapshot(places, files, options, progress)


def _read(places: Iterable[Place]) -> list[SqlFile]:
    """Two paths of one name, such as `a/sql` and `b/sql`, may hold files of one name, which are then read as one."""
    found = {
        os.path.realpath(file): (place.name_of(file), file)
        for place in places
        for file in find_files([place.path], SQL_SUFFIXES)
    }
    texts: dict[str, list[str]] = {}
    for name, file in found.values():
        texts.setdefault(name.removesuffix(".gz"), []).append(read_text(file))
    return [SqlFile(name, "\n;\n".join(each)) for name, each in texts.items()]
