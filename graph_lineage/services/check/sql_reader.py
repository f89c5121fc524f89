"""Reads a write's SQL again, with the columns that its inputs would have."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from graph_lineage.graph.read_sql import stated_sql
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import Lineage
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.schema import Schema
from graph_lineage.model.scripts import Script, Table
from graph_lineage.model.time import NOW
from graph_lineage.services.check.comparison import in_force
from graph_lineage.services.facets import facet_text

ReadSql = Callable[[Script], tuple[Lineage | None, tuple[str, ...]]]
"""The lineage of a script's one output, and the columns that the script creates it with, if it does."""


class SqlUsage(NamedTuple):
    uses: frozenset[FieldView] = frozenset()
    """The fields that it takes something from, or names."""
    creates: tuple[FieldView, ...] = ()
    """The output's columns. Empty where the SQL only adds rows, or its columns are not all known."""
    unread: str = ""
    guesses: bool = False
    """It reads a table whose columns are unknown, to which any name that no other table has is put down."""


class SqlReader:
    def __init__(self, session: ReadSession, read_sql: ReadSql | None) -> None:
        self._session, self._read_sql = session, read_sql

    def load(self, mappings: Iterable[StoredMapping]) -> None:
        """Reads for many at once what the other methods would read for one."""
        session, with_sql = self._session, [each for each in mappings if each.has_sql]
        stated_sql(session, with_sql, NOW)
        views = session.datasets(ids := {each for it in with_sql for each in (it.output, *it.inputs)})
        session.describer.load_schemas(named := {views[each] for each in ids})
        in_force(session, named)
        jobs = session.jobs(it.job for it in with_sql if it.job)
        session.describer.load_facets((jobs[it.job] if it.job else views[it.output] for it in with_sql), "sql")

    def sql(self, mapping: StoredMapping) -> str:
        return stated_sql(self._session, [mapping], NOW)[mapping].query if mapping.has_sql else ""

    def may_name(self, mapping: StoredMapping, field: FieldView) -> bool:
        """Whether the last part of the field's name is a word of the SQL."""
        word = re.escape(field.name.rpartition(".")[2].strip('"`[]'))
        return bool(re.search(rf"(?<!\w){word}(?!\w)", self.sql(mapping), re.IGNORECASE))

    def read(
        self,
        mapping: StoredMapping,
        gone: Mapping[DatasetView, Collection[FieldView]],
        without: Collection[FieldView] = (),
    ) -> SqlUsage | None:
        """With the fields that are `gone` put back, but for those in `without`. None if there is no SQL to read."""
        session = self._session
        if not (self._read_sql and (query := self.sql(mapping))):
            return None
        session.time_left()
        views = session.datasets([mapping.output, *mapping.inputs])
        output, inputs = views[mapping.output], list(dict.fromkeys(views[each] for each in mapping.inputs))
        session.describer.load_schemas([output, *inputs])
        owner = session.jobs([mapping.job])[mapping.job] if mapping.job else output
        tables = tuple(self._table(view, gone.get(view, ()), without) for view in inputs)
        dialect = facet_text(session, owner, "sql", "dialect") or ""
        written = Table(output.name, self._schema(output).top_level, tuple(output.aliases))
        lineage, created = self._read_sql(Script(query, dialect, tables, (written,)))
        if not lineage:
            return SqlUsage()
        named = {view.name: view for view in inputs}
        sources = [*((flow.dataset, flow.field) for flow in lineage.flows), *lineage.references]
        uses = frozenset(named[dataset].field(field) for dataset, field in sources if dataset in named)
        return SqlUsage(uses, tuple(map(output.field, created)), lineage.unread, not all(it.columns for it in tables))

    def _schema(self, view: DatasetView) -> Schema:
        return Schema(tuple(self._session.describer.columns(view).values()))

    def _table(self, view: DatasetView, gone: Collection[FieldView], without: Collection[FieldView]) -> Table:
        """Its schema may be older than the SQL that writes it, so what that SQL writes counts too."""
        schema = self._schema(view)
        listed = list(map(view.field, (*schema.top_level, *schema.nested)))
        written = [view.field(name) for each in in_force(self._session, [view]) for name in each.targets]
        fields = [it for it in dict.fromkeys((*listed, *written, *gone)) if it not in without]
        if not (listed or written or gone):
            return Table(view.name, aliases=tuple(view.aliases))
        columns, members = _by_level(fields)
        # A table with no columns would be one whose columns are unknown.
        return Table(view.name, columns or (" ",), tuple(view.aliases), members=members)


def _by_level(fields: Iterable[FieldView]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the top-level fields, and the paths of the nested ones."""
    levels = [(it.name, bool(it.dataset.catalog.ancestors(it.key))) for it in fields]
    return tuple(name for name, nested in levels if not nested), tuple(name for name, nested in levels if nested)
