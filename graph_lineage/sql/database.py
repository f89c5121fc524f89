"""The tables as a script has left them so far."""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce

from graph_lineage.model import reasons
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.catalogue import Catalogue
from graph_lineage.sql.contents import Output, Reads, Temporary, with_column
from graph_lineage.sql.limits import Budget
from graph_lineage.sql.relations import UNKNOWN_TABLE, Relation, stacked
from graph_lineage.sql.tables import TableName, folded, is_wildcard
from graph_lineage.sql.writes import Write

_NO_DATA = frozenset({"dual", "sysdummy1"})


class Database:
    def __init__(self, catalogue: Catalogue, budget: Budget) -> None:
        self._catalogue = catalogue
        self._budget = budget
        self._temporary: dict[TableName, Temporary] = {}
        self.outputs: dict[DatasetName, Output] = {}
        """Those that the script has touched."""
        self.all_read: set[DatasetName] = set()
        self.fills_other_tables = False
        self.lasting_copies: set[TableName] = set()
        """The tables that hold values of stored columns, outlast the script, and are no outputs."""
        self._session_tables: set[TableName] = set()

    def output(self, dataset: DatasetName) -> Output:
        catalogue = self._catalogue
        return self.outputs.setdefault(dataset, Output(catalogue.columns(dataset), catalogue.is_complete(dataset)))

    def _outputs_named(self, table: TableName) -> list[DatasetName]:
        return [] if folded(table) in self._temporary else self._catalogue.outputs(table)

    def read(self, table: TableName) -> Relation:
        if temporary := self._temporary.get(folded(table)):
            return temporary.rows
        matches = self._catalogue.datasets(table)
        if not matches or (len(matches) > 1 and not is_wildcard(table)):
            return UNKNOWN_TABLE
        return reduce(_together, map(self._stored, matches))

    def _stored(self, dataset: DatasetName) -> Relation:
        return self._catalogue.rows(dataset, self.outputs[dataset].created if dataset in self.outputs else ())

    def columns_of(self, table: TableName) -> Sequence[str]:
        """Of a table that is written."""
        outputs = self._outputs_named(table)
        rows = self._stored(outputs[0]) if len(outputs) == 1 else self.read(table)
        return [column.name for column in rows.columns] if rows.positions_known else ()

    def reads(self, tables: Iterable[TableName], targets: Collection[TableName] = ()) -> Reads:
        """Of a statement that reads these tables."""
        found = Reads()
        for table in tables:
            if temporary := self._temporary.get(folded(table)):
                self._budget.spend(len(temporary.reads.datasets) + len(temporary.reads.named))
                found.add(temporary.reads)
            elif table in targets:
                found.datasets.update(self._catalogue.inputs(table))
            else:
                matches = self._catalogue.datasets(table)
                found.datasets.update(matches)
                if not matches and table[-1].casefold() not in _NO_DATA:
                    found.doubt(reasons.UNKNOWN_TABLE)
                elif len(matches) > 1 and not is_wildcard(table):
                    found.doubt(reasons.AMBIGUOUS_TABLE)
        self.all_read |= found.datasets
        return found

    def write(self, write: Write, reads: Reads, *, temporary: bool = False) -> None:
        self._budget.spend(1 + len(write.rows.columns) + len(reads.datasets) + len(reads.named))
        outputs = [] if write.hides else self._outputs_named(write.table)
        if temporary or write.hides or write.table[0].startswith(("#", "@")):
            self._session_tables.add(folded(write.table))
        if not outputs and folded(write.table) not in self._session_tables and _has_values(write.rows):
            self.lasting_copies.add(folded(write.table))
        if len(outputs) == 1:
            self.output(outputs[0]).fill(write, reads)
        elif outputs:
            self.doubt(reasons.AMBIGUOUS_TABLE, [write.table])
        elif write.hides or folded(write.table) in self._temporary or not self._catalogue.inputs(write.table):
            self._fill_temporary(write, reads)

    def _fill_temporary(self, write: Write, reads: Reads) -> None:
        earlier = None if write.creates and not write.keeps else self._temporary.get(folded(write.table))
        if earlier is None and write.updates:
            earlier = Temporary(self.read(write.table), self.reads([write.table]))
        table = Temporary(_together(earlier.rows, write.rows), earlier.reads) if earlier else Temporary(write.rows)
        self._budget.spend(sum(len(column.origins) for column in table.rows.columns))
        table.reads.add(reads)
        table.reads.doubt(write.unread)
        self._temporary[folded(write.table)] = table
        self.fills_other_tables |= bool(reads.datasets)

    def held(self) -> set[tuple[TableName, str, DatasetName, str]]:
        """Each column of a temporary table or a variable, with each stored column that reaches it."""
        found = {
            (name, column.name, origin.dataset, origin.field)
            for name, table in self._temporary.items()
            for column in table.rows.columns
            for origin in column.origins
        }
        self._budget.spend(len(found))
        return found

    def forget(self, table: TableName) -> None:
        self._temporary.pop(folded(table), None)
        self.lasting_copies.discard(folded(table))

    def touch(self, table: TableName, reads: Reads, *, empties: bool = False) -> None:
        """For a statement that puts no value into the table."""
        if empties:
            self.lasting_copies.discard(folded(table))
        if temporary := self._temporary.get(folded(table)):
            if empties:
                temporary.rows, temporary.reads = Relation().renamed(self.columns_of(table)), Reads()
            temporary.reads.add(reads)
        elif len(outputs := self._catalogue.outputs(table)) == 1:
            self.output(outputs[0]).reads.add(reads)

    def alter(self, table: TableName, old: str, new: str) -> None:
        if temporary := self._temporary.get(folded(table)):
            self._budget.spend(len(temporary.rows.columns))
            temporary.rows = with_column(temporary.rows, old, new)
        elif len(outputs := self._catalogue.outputs(table)) == 1:
            self.output(outputs[0]).alter(old, new)

    def doubt(self, reason: str, tables: Iterable[TableName]) -> None:
        """Something that was not read may have written these."""
        for table in tables:
            for output in (outputs := self._outputs_named(table)):
                self.output(output).reads.doubt(reason)
            if not outputs and (folded(table) in self._temporary or not self._catalogue.inputs(table)):
                self._temporary.setdefault(folded(table), Temporary(self.read(table))).reads.doubt(reason)


def _together(top: Relation, bottom: Relation) -> Relation:
    return stacked(top, bottom, by_name=True)


def _has_values(rows: Relation) -> bool:
    return any(origin.use.direct and not origin.masked for origin in rows.origins | rows.unexpanded)
