"""Folders and files of SQL as a snapshot, for `import-sql` and `check --sql`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from graph_lineage.cli.files import STDIN, find_files, read_text
from graph_lineage.cli.importing import with_progress
from graph_lineage.cli.options import Command, option
from graph_lineage.client import Client
from graph_lineage.importers.snapshot import Snapshot, Subject
from graph_lineage.importers.sql.events import Found, SqlFile, ending, job_endings, read_files
from graph_lineage.importers.sql.imported import FILES_FACET, IMPORTER, Imported, StoredGraph, earlier_imports
from graph_lineage.importers.sql.names import Context, choose_dialect
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import JobName, content_id
from graph_lineage.util.text import printable

SQL_SUFFIXES = (".sql", ".ddl", ".hql", ".pgsql", ".psql", ".bql")
_MOST_PATHS_NAMED = 3


class _Place(NamedTuple):
    """A path that was given, and its name in the graph."""

    path: str
    name: str
    imported: Imported = Imported()

    def name_of(self, file: str) -> str:
        return str(PurePosixPath(self.name, *Path(os.path.relpath(file, self.path)).parts))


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
    """With `graph`, which is only read, the files are a change to what it holds, and the events are all of that change.

    They then have the names and the flags of the import that they came from. An ALTER or a DROP applies to the stored
    table, and what a file defined at that import and no longer does is ended. With `role_prefix` too, GRANT and
    REVOKE apply to the stored role tags.
    """
    places = [_Place(path, _name(path, name, alone=len(paths) == 1)) for path in paths]
    if graph:
        imports = list(earlier_imports(graph, namespace))
        places = [_as_imported(place, imports, exact=bool(name or _repository(place.path))) for place in places]
        places = list(map(_with_dependent_files, places))
    earlier = next((place.imported for place in places if place.imported.paths), Imported())
    files = _read(places)
    dialect = choose_dialect(dialect or earlier.dialect, namespace, (file.text for file in files))
    database, schema = database or earlier.database, schema or earlier.default_schema
    context = Context.default(dialect, database, schema)
    stored = StoredGraph(graph, namespace, {it for place in places for it in place.imported.files}) if graph else None
    own = [subject.name for subject in _defined_before(places) if subject.kind == "dataset"]
    found = read_files(files, namespace, context, stored, lambda each: with_progress(each, "files"), own, role_prefix)

    names = sorted({place.name for place in places})
    if stored:
        if not earlier.paths:
            _refuse_wrong_flags(stored, found)
        gone = {*found.gone, *_defined_before(places)}.difference(map(Subject.of, found.events))
        of_jobs = {subject: events for place in places for subject, events in place.imported.endings}
        # Jobs first: to list a dataset as an output after its DROP would bring it back.
        endings = [event for subject in sorted(gone, reverse=True) for event in of_jobs.get(subject) or ending(subject)]
        # No import has this scope, so nothing else is taken to have gone.
        scope = JobName(namespace, "check-sql")
        return Snapshot(IMPORTER, scope, endings + found.events, ending, found.notes, complete=not found.unapplied)
    scope = JobName(namespace, _scope_name(names, database))
    record = Imported(
        paths=names,
        files=found.subjects,
        dialect=dialect,
        database=database,
        default_schema=schema,
        dependent_files=found.dependent_files,
    )
    listing = {"job": {**scope._asdict(), "facets": {FILES_FACET: record.model_dump(mode="json")}}}
    return Snapshot(IMPORTER, scope, [*found.events, listing], ending, found.notes, job_endings(found.events))


def _refuse_wrong_flags(graph: StoredGraph, found: Found) -> None:
    """With them, a change would touch nothing that is stored, and pass."""
    if pair := graph.longer_name():
        written, stored = (".".join(name) for name in pair)
        raise BadInput(printable(f"the graph has no {written}, but has {stored}: check --database and --schema"))
    if found.unapplied and not graph.tables:
        raise BadInput(printable(f"the graph has no table in {graph.namespace} to change: check --namespace"))


def _read(places: Iterable[_Place]) -> list[SqlFile]:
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


def _repository(path: str) -> Path | None:
    whole = Path(os.path.abspath(path))
    return next((folder for folder in (whole, *whole.parents) if os.path.exists(folder / ".git")), None)


def _name(path: str, given: str | None, *, alone: bool) -> str:
    whole = Path(os.path.abspath(path))
    if given:
        return given if alone else f"{given}/{whole.name}"
    if path == STDIN:
        return "standard input"
    return whole.relative_to(_repository(path) or whole.parent).as_posix()


def _scope_name(names: Sequence[str], database: str | None) -> str:
    listed = " ".join(names[:_MOST_PATHS_NAMED])
    if len(names) > _MOST_PATHS_NAMED:
        listed += f" and others ({content_id(repr(names).encode())[:8]})"
    return f"{IMPORTER} {listed}" + (f" in {database}" if database else "")


def _as_imported(place: _Place, imports: Sequence[Imported], *, exact: bool) -> _Place:
    """Outside a repository, the imported folder is taken to be the one above the path that holds most of its files."""
    for imported in imports:
        if any(_is_within(place.name, path) or _is_within(path, place.name) for path in imported.paths):
            return place._replace(imported=imported)
    best, most, whole = place, 0, Path(os.path.abspath(place.path))
    for imported in () if exact else imports:
        for top in imported.paths:
            inside = [PurePosixPath(name).relative_to(top) for name in imported.files if _is_within(name, top)]
            for folder in (whole, *whole.parents):
                if (count := sum(os.path.isfile(folder / each) for each in inside if each.name)) > most:
                    name = PurePosixPath(top, *whole.relative_to(folder).parts)
                    best, most = _Place(place.path, str(name), imported), count
    return best


def _with_dependent_files(place: _Place) -> _Place:
    """Where an import's files change each other's tables, one of them says little alone, so its folder is read."""
    imported = place.imported
    top = next((path for path in imported.paths if _is_within(place.name, path)), None)
    if top is None or not any(_is_within(name, place.name) for name in imported.files):
        return place
    depth = len(PurePosixPath(place.name).relative_to(top).parts)
    folder = Path(os.path.abspath(os.path.join(place.path, *[os.pardir] * depth)))
    needed = [folder / PurePosixPath(it).relative_to(top) for it in imported.dependent_files if _is_within(it, top)]
    return _Place(str(folder), top, imported) if needed and all(map(os.path.exists, needed)) else place


def _is_within(name: str, folder: str) -> bool:
    return PurePosixPath(name).is_relative_to(folder)


def _defined_before(places: Iterable[_Place]) -> Iterator[Subject]:
    """By the files at these places, those that have been deleted included."""
    for place in places:
        for name, subjects in place.imported.files.items():
            if _is_within(name, place.name):
                yield from subjects
