"""The columns that each table ends up with, and each view's query as it stands after later renames."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from graphlib import CycleError, TopologicalSorter

from sqlglot import exp, parse_one

from graph_lineage.importers.sql.catalog import Catalog, Stored, Table
from graph_lineage.importers.sql.commands import Command, tables_in
from graph_lineage.importers.sql.ddl import Alter, Column, altered, has_column
from graph_lineage.importers.sql.jobs import Job
from graph_lineage.importers.sql.names import quoted
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.script import analyse
from graph_lineage.sql.tables import TableName, table_name
from graph_lineage.sql.wire import Question, Schemas

_VIEWS_FOLLOW_RENAMES = {"postgres", "redshift", "sqlite"}


class Columns:
    """An empty list stands for columns that are not known."""

    def __init__(self, catalog: Catalog, jobs: Sequence[Job], stored: Stored) -> None:
        self._catalog, self._stored = catalog, stored
        self._tables = {table.name: table for table in catalog.tables.values()}
        self._job_of = {command: job for job in jobs for command in job.commands}
        self._created: dict[Table, list[Column]] = {}
        self._answers: dict[Job, Schemas] = {}
        self._read_whole: dict[Command, Schemas] = {}
        """The statements that left no doubt, each with the columns that its sources had."""
        self.queries: dict[Job, str] = {}
        """The SQL of the views that had to be rewritten."""
        for table in self._sources_first():
            self.of(table)
        for job in jobs:
            if job.view and job.view.definition:
                self._follow_renames(job, job.view, job.view.definition.create.query)

    def _sources_first(self) -> Iterable[Table]:
        """So that a long chain of views does not recurse."""
        sorter = TopologicalSorter[Table]()
        for table in self._tables.values():
            job = self._job_of.get(table.command)
            inputs = (name for name in job.inputs if name not in job.outputs) if job else ()
            sorter.add(table, *(self._tables[name] for name in inputs if name in self._tables))
        try:
            return list(sorter.static_order())
        except CycleError:
            return self._tables.values()

    def named(self, name: TableName) -> Sequence[Column]:
        return self.of(self._tables[name]) if name in self._tables else self._stored(name) or ()

    def of(self, table: Table, changes: int | None = None) -> list[Column]:
        """After so many of its changes, or all."""
        if table not in self._created:
            self._created[table] = []  # For a table that is made from itself.
            self._created[table] = self._as_created(table)
        return reduce(altered, table.changes[:changes], self._created[table]) if self._created[table] else []

    def is_read_whole(self, job: Job) -> bool:
        """Whether it is a view whose SQL has been read without a doubt, and with the final columns of its tables."""
        if not job.view or job in self.queries:
            return False
        return self._read_whole.get(job.commands[0]) == _schemas({name: self.named(name) for name in job.inputs})

    def missed_changes(self) -> Iterator[tuple[Command, str]]:
        """Those of a column that its table does not have. With a mistyped name, a change would look safe."""
        for command, table, at in self._catalog.column_changes:
            change, before = table.changes[at], self.of(table, at)
            if change.old and not change.only_describes and before and not has_column(before, change.old):
                yield command, f"{'.'.join(table.name)} has no column {change.old}"

    def _as_created(self, table: Table) -> list[Column]:
        if not table.definition:
            return list(table.stored)
        create, heading = table.definition
        copied = [self._source(table, name, follows=True) for name in heading.parents]
        copied += [self._source(table, name) for name in heading.like]
        if copied:
            own = [Alter((), "", each) for columns in (*copied, heading.columns) for each in columns]
            return reduce(altered, own, list[Column]()) if all(copied) else []
        if not create.query:
            return list(heading.columns)
        job = self._job_of.get(table.command)
        if not (names := self._selected(table, create.table)) and job and not job.view:
            names = self._answer(job).get(_dataset(table.name), ())  # It may be made from temporary tables.
        copies = self._source(table, next(table.command.reads(), ("",))) if not create.with_data else ()
        described = {each.name.casefold(): each for each in (*copies, *heading.columns)}
        return [described.get(name.casefold(), Column(name)) for name in names]

    def _selected(self, table: Table, name: TableName) -> Sequence[str]:
        """By its own statement alone, from its sources as they were then."""
        context = table.command.context
        inputs = {self._catalog.full_name(it, context): self._source(table, it) for it in table.command.reads()}
        output = _dataset(context.candidates(name)[0])
        question = Question(
            context.use_statement() + table.command.text, context.dialect, _schemas(inputs), {output: ()}
        )
        answer = analyse(question)
        if (lineage := answer.lineage.get(output)) and not lineage.unread:
            self._read_whole[table.command] = question.inputs
        return answer.columns.get(output, ())

    def _source(self, table: Table, name: TableName, *, follows: bool = False) -> Sequence[Column]:
        if name in table.sources:
            source, seen = table.sources[name]
            is_bound = table.command.context.dialect in _VIEWS_FOLLOW_RENAMES and not source.dropped_by
            if is_bound or table.dropped_by or not table.is_view:
                return self.of(source, None if follows else seen)
        return self.named(self._catalog.full_name(name, table.command.context))

    def _answer(self, job: Job) -> Schemas:
        if job not in self._answers:
            self._answers[job] = {}
            inputs = _schemas({name: self.named(name) for name in job.inputs})
            # A script may fill one of its tables from another.
            listed = (table for name in job.outputs if (table := self._tables.get(name)))
            known = {it.name: self.of(it) for it in listed if not it.definition or not it.definition.create.query}
            outputs = _schemas({name: known.get(name, ()) for name in job.outputs})
            sql, dialect = job.sql, job.commands[0].context.dialect
            self._answers[job] = analyse(Question(sql, dialect, inputs, outputs)).columns
        return self._answers[job]

    def _follow_renames(self, job: Job, view: Table, query: exp.Expr | None) -> None:
        """Writes the view again over today's names of its tables and their columns, and under its own."""
        context = view.command.context
        if not query or not view.definition or isinstance(query, exp.Null):
            return
        query, rewritten = query.copy(), False
        for node in list(tables_in(query)) if context.dialect in _VIEWS_FOLLOW_RENAMES else ():
            source, seen = view.sources.get(table_name(node), (None, 0))
            if not source or self._tables.get(source.name) is not source:
                continue
            named = self._catalog.full_name(table_name(node), context)
            items = list(self._as_bound(view, source, seen))
            if source.name != named or any(old != new for old, new in items) or self._gained(view, source, seen):
                today = quoted(source.name, context.dialect)
                listed = (" AS ".join(quoted([name], context.dialect) for name in (new, old)) for old, new in items)
                select = parse_one(f"SELECT {', '.join(listed) or '*'} FROM {today}", dialect=context.dialect)
                alias = node.args.get("alias") or exp.TableAlias(this=node.this)
                node.replace(exp.Subquery(this=select, alias=alias, joins=node.args.get("joins")))
                job.inputs = list(dict.fromkeys(source.name if name == named else name for name in job.inputs))
                rewritten = True
        own = [each.name for each in view.definition.heading.columns]
        renames = [each for each in view.changes if each.old and each.new.name not in ("", each.old)]
        if rewritten or renames or view.name != context.candidates(view.definition.create.table)[0]:
            name = quoted(view.name, context.dialect)
            listed_own = f" ({', '.join(quoted([it], context.dialect) for it in own)})" if own else ""
            statements = [f"{context.use_statement()}CREATE VIEW {name}{listed_own} AS {query.sql(context.dialect)}"]
            for each in renames:
                old, new = (quoted([it], context.dialect) for it in (each.old, each.new.name))
                statements.append(f"ALTER VIEW {name} RENAME COLUMN {old} TO {new}")
            self.queries[job] = ";\n".join(statements)

    def _as_bound(self, view: Table, source: Table, seen: int) -> Iterator[tuple[str, str]]:
        """The columns that the view may use: each by the name that it knows, and by today's."""
        bound = self.of(source, seen)
        today = [each.name for each in bound]
        for change in source.changes[seen:]:
            if change.old and change.new.name:
                today = [change.new.name if name.casefold() == change.old.casefold() else name for name in today]
        yield from (
            (old.name, new) for old, new in zip(bound, today, strict=True) if view.command.uses_column(old.name)
        )
        # Its file may only sort before the one that adds or renames a column.
        later = {each.name for each in self.of(source)} - {each.name for each in bound}
        yield from ((name, name) for name in sorted(later) if view.command.uses_column(name, by_star=False))

    def _gained(self, view: Table, source: Table, seen: int) -> bool:
        """A `*` stands for the columns that there were when the view was made."""
        return view.command.uses_column("") and any(not change.old for change in source.changes[seen:])


def _dataset(name: TableName) -> DatasetName:
    return DatasetName("", ".".join(name))


def _schemas(tables: dict[TableName, Sequence[Column]]) -> Schemas:
    return {_dataset(name): tuple(each.name for each in columns) for name, columns in tables.items()}
