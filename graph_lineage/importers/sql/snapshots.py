"""SQL files as the snapshot of an import, or as the change that a check judges."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from graph_lineage.client import Client
from graph_lineage.importers.snapshot import Snapshot, Subject
from graph_lineage.importers.sql.events import Found, SqlFile, ending, job_endings, read_files
from graph_lineage.importers.sql.imported import FILES_FACET, IMPORTER, Imported, StoredGraph
from graph_lineage.importers.sql.names import Context, choose_dialect
from graph_lineage.importers.sql.places import Place, defined_before
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import JobName, content_id
from graph_lineage.util.text import printable

_MOST_PATHS_NAMED = 3

Progress = Callable[[Sequence[SqlFile]], Iterable[SqlFile]]


class Options(NamedTuple):
    namespace: str
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None


def import_snapshot(
    places: Sequence[Place], files: Sequence[SqlFile], options: Options, progress: Progress
) -> Snapshot:
    context = _context(files, options)
    found = read_files(files, options.namespace, context, progress=progress)
    names = sorted({place.name for place in places})
    scope = JobName(options.namespace, _scope_name(names, options.database))
    record = Imported(
        paths=names,
        files=found.subjects,
        dialect=context.dialect,
        database=options.database,
        default_schema=options.schema,
        dependent_files=found.dependent_files,
    )
    listing = {"job": {**scope._asdict(), "facets": {FILES_FACET: record.model_dump(mode="json")}}}
    return Snapshot(IMPORTER, scope, [*found.events, listing], ending, found.notes, job_endings(found.events))


def change_snapshot(
    places: Sequence[Place],
    files: Sequence[SqlFile],
    options: Options,
    progress: Progress,
    server: Client,
    role_prefix: str | None,
) -> Snapshot:
    """The files are a change to what the server holds, which is only read. The events are all of that change.

    They have the names and the flags of the import that they came from. An ALTER or a DROP applies to the stored
    table, and what a file defined at that import and no longer does is ended. With `role_prefix`, GRANT and REVOKE
    apply to the stored role tags.
    """
    earlier = next((place.imported for place in places if place.imported.paths), Imported())
    namespace, dialect, database, schema = options
    options = Options(
        namespace, dialect or earlier.dialect, database or earlier.database, schema or earlier.default_schema
    )
    stored = StoredGraph(server, namespace, {it for place in places for it in place.imported.files})
    own = [subject.name for subject in defined_before(places) if subject.kind == "dataset"]
    found = read_files(files, namespace, _context(files, options), stored, progress, own, role_prefix)
    if not earlier.paths:
        _refuse_wrong_flags(stored, found)
    gone = {*found.gone, *defined_before(places)}.difference(map(Subject.of, found.events))
    of_jobs = {subject: events for place in places for subject, events in place.imported.endings}
    # Jobs first: to list a dataset as an output after its DROP would bring it back.
    endings = [event for subject in sorted(gone, reverse=True) for event in of_jobs.get(subject) or ending(subject)]
    # No import has this scope, so nothing else is taken to have gone.
    scope = JobName(namespace, "check-sql")
    return Snapshot(IMPORTER, scope, endings + found.events, ending, found.notes, complete=not found.unapplied)


def _context(files: Sequence[SqlFile], options: Options) -> Context:
    dialect = choose_dialect(options.dialect, options.namespace, (file.text for file in files))
    return Context.default(dialect, options.database, options.schema)


def _refuse_wrong_flags(graph: StoredGraph, found: Found) -> None:
    """With them, a change would touch nothing that is stored, and pass."""
    if pair := graph.longer_name():
        written, stored = (".".join(name) for name in pair)
        raise BadInput(printable(f"the graph has no {written}, but has {stored}: check --database and --schema"))
    if found.unapplied and not graph.tables:
        raise BadInput(printable(f"the graph has no table in {graph.namespace} to change: check --namespace"))


def _scope_name(names: Sequence[str], database: str | None) -> str:
    listed = " ".join(names[:_MOST_PATHS_NAMED])
    if len(names) > _MOST_PATHS_NAMED:
        listed += f" and others ({content_id(repr(names).encode())[:8]})"
    return f"{IMPORTER} {listed}" + (f" in {database}" if database else "")
