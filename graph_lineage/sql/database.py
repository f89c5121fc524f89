"""The tables as a script has left them so far: what it put into each, and from where."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from graph_lineage.model.lineage import Authority, Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.sql import reasons
from graph_lineage.sql.catalogue import Catalogue
from graph_lineage.sql.limits import Budget
from graph_lineage.sql.origins import NOTHING, Origin, Origins, flows, gaps, stored_columns, together
from graph_lineage.sql.relations import UNKNOWN_TABLE, Relation, stacked, stored
from graph_lineage.sql.tables import TableName, folded
from graph_lineage.sql.writes import Write

_NO_DATA = frozenset({"dual", "sysdummy1"})


@dataclass
class Sources:
    """What a statement reads, or all the statements that fill a table. It passes on through temporary tables."""

    datasets: set[DatasetName] = field(default_factory=set)
    unread: dict[str, None] = field(default_factory=dict)
    """Why there may be more, in the order of the script."""
    named: set[Origin] = field(default_factory=set)
    """The columns that it names, whether or not anything comes of them."""

    def add(self, other: "Sources") -> None:
        self.datasets |= other.datasets
        self.unread |= other.unread
        self.named |= other.named

    def doubt(self, reason: str) -> None:
        if reason:
            self.unread[reason] = None


@dataclass
class _Output:
    writes: list[Relation] = field(default_factory=list)
    sources: Sources = field(default_factory=Sources)
    columns: tuple[str, ...] = ()
    """Where the script creates it, and they are all known."""


@dataclass
class _Temporary:
    """Any table that the script fills and the event does not list."""

    rows: Relation
    sources: Sources = field(default_factory=Sources)


class Database:
    def __init__(self, catalogue: Catalogue, budget: Budget) -> None:
        self._catalogue = catalogue
        self._budget = budget
        self._outputs: dict[DatasetName, _Output] = defaultdict(_Output)
        self._temporary: dict[TableName, _Temporary] = {}
        self.all_read: set[DatasetName] = set()

    @property
    def has_written(self) -> bool:
        return any(output.writes for output in self._outputs.values())

    def read(self, table: TableName) -> Relation:
        if temporary := self._temporary.get(folded(table)):
            return temporary.rows
        matches = self._catalogue.datasets(table)
        if len(matches) != 1:
            return UNKNOWN_TABLE
        dataset, catalogue = matches[0], self._catalogue
        complete = dataset not in catalogue.incomplete
        return stored(dataset, self._schema(dataset), catalogue.members.get(dataset), complete=complete)

    def columns_of(self, table: TableName) -> Sequence[str]:
        if len(outputs := self._catalogue.outputs.matches(table)) == 1:
            return self._schema(outputs[0])
        rows = self.read(table)
        return [column.name for column in rows.columns] if rows.positions_known else ()

    def created_columns(self, output: DatasetName) -> tuple[str, ...]:
        return self._outputs[output].columns if output in self._outputs else ()

    def _schema(self, dataset: DatasetName) -> tuple[str, ...]:
        return self.created_columns(dataset) or self._catalogue.columns(dataset)

    def sources(
        self, tables: Iterable[TableName], targets: Collection[TableName] = (), aliases: Collection[TableName] = ()
    ) -> Sources:
        """Of a statement that names these tables. `aliases` are names that it may itself give to rows."""
        found = Sources()
        for table in tables:
            if table in targets:
                found.datasets.update(self._catalogue.inputs.matches(table))
            elif temporary := self._temporary.get(folded(table)):
                found.add(temporary.sources)
            else:
                matches = self._catalogue.datasets(table)
                found.datasets.update(matches)
                if len(matches) != 1 and folded(table) not in aliases and table[-1].casefold() not in _NO_DATA:
                    found.doubt(reasons.AMBIGUOUS_TABLE if matches else reasons.UNKNOWN_TABLE)
        self.all_read |= found.datasets
        return found

    def write(self, write: Write, sources: Sources) -> None:
        self._budget.spend(1 + len(write.rows.columns) + len(sources.datasets) + len(sources.named))
        if len(outputs := self._catalogue.outputs.matches(write.table)) == 1:
            self.fill(outputs[0], write, sources)
        elif outputs:
            self.doubt(reasons.AMBIGUOUS_TABLE, outputs=outputs)
        elif not self._catalogue.inputs.matches(write.table):
            earlier = None if write.creates else self._temporary.get(folded(write.table))
            table = _Temporary(write.rows)
            if earlier:
                table = _Temporary(stacked(earlier.rows, write.rows, by_name=True), earlier.sources)
            self._budget.spend(sum(len(column.origins) for column in table.rows.columns))
            table.sources.add(sources)
            table.sources.doubt(write.unread)
            self._temporary[folded(write.table)] = table

    def fill(self, dataset: DatasetName, write: Write, sources: Sources) -> None:
        output, rows, schema = self._outputs[dataset], write.rows, self._catalogue.columns(dataset)
        names = tuple(column.name for column in rows.columns)
        if not all(names) and rows.positions_known and len(names) == len(schema):
            names = tuple(name or listed for name, listed in zip(names, schema, strict=True))
            rows = rows.renamed(names)
        output.writes.append(rows)
        output.sources.add(sources)
        output.sources.doubt(write.unread)
        if not rows.positions_known and not (
            schema and all(rows.listed(it) is not None or rows.column(it) for it in schema)
        ):
            output.sources.doubt(reasons.STAR)
        if any(column.origins and not column.name for column in rows.columns):
            output.sources.doubt(reasons.UNNAMED)
        if write.creates:
            output.columns = names if all(names) and not any(rest.chance for rest in rows.unlisted) else ()

    def touch(self, table: TableName, sources: Sources) -> None:
        """For a statement that changes the table and puts no value into it."""
        if len(outputs := self._catalogue.outputs.matches(table)) == 1:
            self._outputs[outputs[0]].sources.datasets |= sources.datasets
            self._outputs[outputs[0]].sources.named |= sources.named
        elif temporary := self._temporary.get(folded(table)):
            temporary.sources.datasets |= sources.datasets
            temporary.sources.named |= sources.named

    def doubt(self, reason: str, tables: Iterable[TableName] = (), outputs: Iterable[DatasetName] = ()) -> None:
        """Something that was not read may have written these."""
        for output in outputs:
            self._outputs[output].sources.doubt(reason)
        for table in tables:
            if matches := self._catalogue.outputs.matches(table):
                self.doubt(reason, outputs=matches)
            elif not self._catalogue.inputs.matches(table):
                self._temporary.setdefault(folded(table), _Temporary(self.read(table))).sources.doubt(reason)

    def lineage(self, dataset: DatasetName, if_untouched: Sequence[str]) -> Lineage | None:
        """The output's column edges, and as `inputs` every dataset read for it."""
        if (output := self._outputs.get(dataset)) is None:
            unread = reasons.sentences(if_untouched)
            return Lineage(authority=Authority.INFERRED, unread=unread) if unread else None
        schema = self._catalogue.columns(dataset) or output.columns
        spelling = {name.casefold(): name for name in schema} | {name: name for name in schema}
        targets: dict[str, Origins] = {}
        for rows in output.writes:
            columns = [column for column in rows.columns if column.name]
            if rows.unlisted:
                self._budget.spend(len(schema) * len(rows.unlisted))
            passed_on = [(name, rows.column(name)) for name in schema if rows.unlisted and rows.listed(name) is None]
            for name, origins in (*columns, *passed_on):
                name = spelling.get(name) or spelling.setdefault(name.casefold(), name)
                targets[name] = targets.get(name, NOTHING) | origins
        edges = [flow for name, origins in targets.items() for flow in flows(origins, name)]
        edges += flows(keys := together(rows.keys for rows in output.writes), "")
        unread = reasons.sentences([*output.sources.unread, *gaps(keys.union(output.sources.named, *targets.values()))])
        references = tuple(sorted(stored_columns(output.sources.named) - {edge[:2] for edge in edges}))
        inputs = None if unread and not output.sources.datasets else tuple(sorted(output.sources.datasets))
        return Lineage(tuple(sorted(edges)), tuple(targets), inputs, Authority.INFERRED, "", unread, references)
