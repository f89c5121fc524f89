"""SQL files as a snapshot: a DatasetEvent for each table and view, and a JobEvent for each query that fills one."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graph_lineage.importers.snapshot import Json, Subject, drop_event
from graph_lineage.importers.sql import migrations
from graph_lineage.importers.sql.catalog import Catalog, Stored, Table
from graph_lineage.importers.sql.columns import Columns
from graph_lineage.importers.sql.commands import Command, read_commands
from graph_lineage.importers.sql.ddl import Column
from graph_lineage.importers.sql.imported import StoredGraph
from graph_lineage.importers.sql.jobs import Job, find_jobs
from graph_lineage.importers.sql.names import Context
from graph_lineage.importers.sql.privileges import Privileges
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.script import analyse
from graph_lineage.sql.steps import Result
from graph_lineage.sql.tables import TableName
from graph_lineage.sql.wire import Question


class SqlFile(NamedTuple):
    name: str
    """The same in every checkout."""
    text: str


@dataclass
class Found:
    events: list[Json] = field(default_factory=list)
    subjects: dict[str, list[Subject]] = field(default_factory=dict)
    """What each file defines."""
    gone: list[Subject] = field(default_factory=list)
    """The tables that were there before the first statement, and are dropped or renamed."""
    dependent_files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unapplied: int = 0
    """How many statements changed nothing, though they should have. Each has a note."""

    def add(self, file: str, event: Json) -> None:
        self.events.append(event)
        self.subjects[file].append(Subject.of(event))


def ending(subject: Subject) -> list[Json]:
    """Each job has an ending of its own, in `job_endings`."""
    return [drop_event(subject)] if subject.kind == "dataset" else []


def job_endings(events: Iterable[Json]) -> dict[Subject, list[Json]]:
    """A JobEvent ends all that its job declared before, but only if it lists an output."""
    endings = {}
    for event in (each for each in events if "outputs" in each):
        job, output = ({key: it[key] for key in ("namespace", "name")} for it in (event["job"], event["outputs"][0]))
        endings[Subject.of(event)] = [{"job": job | {"facets": {"sql": {"_deleted": True}}}, "outputs": [output]}]
    return endings


def read_files(
    files: Sequence[SqlFile],
    namespace: str,
    context: Context,
    graph: StoredGraph | None = None,
    progress: Callable[[Sequence[SqlFile]], Iterable[SqlFile]] = iter,
    own: Collection[str] = (),
    role_prefix: str | None = None,
) -> Found:
    """`own` names the stored tables that an earlier version of these files defined.

    With `graph` and `role_prefix`, GRANT and REVOKE change the stored role tags.
    """
    ordered = sorted(files, key=lambda file: (migrations.run_order(file.name), file.name))
    kept = [file for file in ordered if not migrations.is_undo(file.name)]
    commands = [list(read_commands(name, migrations.without_undo(text), context)) for name, text in progress(kept)]
    catalog = Catalog(context, graph)
    stored = catalog.stored
    catalog.run(commands, own)
    jobs = list(find_jobs(catalog, commands))
    columns = Columns(catalog, jobs, stored)
    events = _Events(namespace, catalog, columns, stored)

    found = Found(subjects={file.name: [] for file in ordered}, dependent_files=sorted(catalog.dependent_files))
    for table in catalog.tables.values():
        found.add(table.command.file, events.of_table(table))
    problems = [*catalog.notes, *_not_imported(catalog, commands)]
    unapplied = [*catalog.unapplied, *columns.missed_changes()]
    role_tags: list[Json] = []
    if graph and role_prefix:
        privileges = Privileges(catalog, graph)
        left_out = list(privileges.apply(command for each in commands for command in each))
        unapplied += [each for each in left_out if each[0].file not in graph.imported_files]
        # Those in imported files are there in every check, so they are not counted against this one.
        old = [each for each in left_out if each[0].file in graph.imported_files]
        problems += [(command, f"not applied{_more(old)}: {why}") for command, why in old[:1]]
        role_tags += privileges.events(role_prefix)
    elif grants := [command for each in commands for command in each if command.grants]:
        advice = "use import-grants or import-postgres"
        problems.append((grants[0], f"GRANT and REVOKE are not imported{_more(grants)}: {advice}"))
    problems += [(command, f"not applied: {why}") for command, why in unapplied]
    found.unapplied = len(unapplied)
    for job in jobs:
        for event in events.of_job(job):
            found.add(job.commands[-1].file, event)
        problems += [(command, f"not read: {reason}") for command, reason in job.problems] or events.doubts(job)
    found.events += role_tags
    gone = (name for name, _ in catalog.gone.values() if catalog.is_gone(name) and stored(name) is not None)
    found.gone = [Subject("dataset", namespace, ".".join(name)) for name in gone]
    problems.sort(key=lambda each: (migrations.run_order(each[0].file), each[0].line))
    found.notes = list(dict.fromkeys(f"{command.file}:{command.line}: {text}" for command, text in problems))
    if skipped := [file.name for file in ordered if migrations.is_undo(file.name)]:
        found.notes.append(f"{skipped[0]}{_more(skipped)}: skipped, as it undoes a migration")
    return found


def _more(items: Sequence[object]) -> str:
    return f" (and {len(items) - 1:,} more)" if len(items) > 1 else ""


def _not_imported(catalog: Catalog, files: Sequence[Sequence[Command]]) -> Iterator[tuple[Command, str]]:
    for commands in files:
        if commands and all(it.steps and isinstance(it.steps[0], Result) and not any(it.writes()) for it in commands):
            yield commands[0], "the file only queries, and writes no table"
    for name, table in catalog.gone.values():
        by = table.dropped_by
        if by and catalog.is_gone(name) and by.file != table.command.file and not migrations.is_versioned(by.file):
            yield by, f"drops the {'.'.join(name)} that {table.command.file} creates"


class _Events:
    def __init__(self, namespace: str, catalog: Catalog, columns: Columns, stored: Stored) -> None:
        self._namespace, self._columns, self._stored = namespace, columns, stored
        self._defined = {table.name for table in catalog.tables.values()}

    def _name(self, table: TableName) -> DatasetName:
        if "/" not in table[-1] or len(table) > 1:
            return DatasetName(self._namespace, ".".join(table))
        scheme, separator, rest = table[0].partition("://")
        host, _, path = rest.partition("/")
        return (
            DatasetName(f"{scheme}://{host}", path or "/")
            if separator and host
            else DatasetName("file", rest or scheme)
        )

    def _dataset(self, table: TableName) -> Json:
        """A job lists the schemas too, so that it is sent and read again when one of them changes."""
        columns = self._columns.named(table) if table in self._defined else ()
        before = {each.name.casefold(): each for each in self._stored(table) or ()}
        fields = [_field(column, before.get(column.name.casefold(), column)) for column in columns]
        return {**self._name(table)._asdict(), "facets": {"schema": {"fields": fields}} if fields else {}}

    def of_table(self, table: Table) -> Json:
        dataset = self._dataset(table.name)
        if table.definition:
            subtype = {"subType": "MATERIALIZED"} if table.definition.heading.materialized else {}
            dataset["facets"]["datasetType"] = {"datasetType": "VIEW" if table.is_view else "TABLE", **subtype}
        if table.description:
            dataset["facets"]["documentation"] = {"description": table.description}
        return {"dataset": dataset}

    def of_job(self, job: Job) -> Iterator[Json]:
        inputs, outputs = ([self._dataset(name) for name in side] for side in (job.inputs, job.outputs))
        if job.writes_unknown and not job.view:
            # A blind spot needs a dataset to be at.
            outputs.append({"namespace": self._namespace, "name": f"(unknown tables written by {job.name})"})
            inputs = inputs or outputs[-1:]  # A write from nothing is no gap.
            yield {"dataset": outputs[-1]}
        if outputs:
            sql = {"query": self._columns.queries.get(job, job.sql), "dialect": job.commands[0].context.dialect}
            facets = {"sql": sql, "documentation": {"description": f"Defined in {job.commands[-1].file}."}}
            yield {
                "job": {"namespace": self._namespace, "name": job.name, "facets": facets},
                "inputs": inputs,
                "outputs": outputs,
            }

    def doubts(self, job: Job) -> list[tuple[Command, str]]:
        """What the server will find, if all the tables that the job reads are defined here."""
        if not job.outputs or not self._defined.issuperset(job.inputs) or self._columns.is_read_whole(job):
            return []
        inputs, outputs = (
            {self._name(name): tuple(each.name for each in self._columns.named(name)) for name in side}
            for side in (job.inputs, job.outputs)
        )
        sql = self._columns.queries.get(job, job.sql)
        lineage = analyse(Question(sql, job.commands[0].context.dialect, inputs, outputs)).lineage
        unread = ((name, found.unread) for name in job.outputs if (found := lineage.get(self._name(name))))
        return [(_writer(job, name), f"{'.'.join(name)} is read only in part: {why}") for name, why in unread if why]


def _writer(job: Job, table: TableName) -> Command:
    writers = (each for each in job.commands if any(name[-1] == table[-1] for name in each.writes()))
    return next(writers, job.commands[0])


def _field(column: Column, before: Column) -> Json:
    stated = Column(column.name, column.type or before.type, column.description or before.description)
    return {key: value for key, value in stated._asdict().items() if value}
