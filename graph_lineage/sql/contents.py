"""What a script has put into one table so far, and from where."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from graph_lineage.model import reasons
from graph_lineage.model.lineage import Authority, Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.limits import Budget
from graph_lineage.sql.origins import NOTHING, Origin, Origins, flows, gaps, stored_columns, together
from graph_lineage.sql.relations import Column, Relation
from graph_lineage.sql.writes import Write


@dataclass
class Reads:
    """What a statement reads, or all the statements that fill a table. It passes on through temporary tables."""

    datasets: set[DatasetName] = field(default_factory=set)
    unread: dict[str, None] = field(default_factory=dict)
    """Why there may be more, in the order of the script."""
    named: set[Origin] = field(default_factory=set)
    """The columns that it names, whether or not anything comes of them."""

    def add(self, other: "Reads") -> None:
        self.datasets |= other.datasets
        self.unread |= other.unread
        self.named |= other.named

    def doubt(self, reason: str) -> None:
        if reason:
            self.unread[reason] = None

    def of_a_condition(self) -> "Reads":
        """Where they only decide which rows are deleted, nothing can be missing from a column's sources."""
        return Reads(self.datasets, named={origin for origin in self.named if not gaps([origin])})


def with_column(rows: Relation, old: str, new: str) -> Relation:
    """After a column is added, renamed or dropped."""
    if not old:
        return rows if rows.listed(new) is not None else replace(rows, columns=(*rows.columns, Column(new, NOTHING)))
    if new and rows.listed(old) is None and not rows.positions_known:
        rows = replace(rows, columns=(*rows.columns, Column(old, rows.column(old))))
    renamed = (it._replace(name=new) if new and it.name.casefold() == old.casefold() else it for it in rows.columns)
    rows = replace(rows, columns=tuple(renamed))
    return rows if old.casefold() == new.casefold() else rows.without([old])


@dataclass
class Temporary:
    """Any table that the script fills and the event does not list, or a variable."""

    rows: Relation
    reads: Reads = field(default_factory=Reads)


@dataclass
class Output:
    schema: tuple[str, ...]
    complete: bool = True
    """False if the schema may lack columns."""
    writes: list[Relation] = field(default_factory=list)
    reads: Reads = field(default_factory=Reads)
    created: tuple[str, ...] = ()
    """Its columns, where the script creates or alters it and they are all known."""
    external: bool = False
    is_new: bool = False
    """The script creates it."""
    renames_stored: bool = False
    """A column that may hold values of earlier writes gets another name."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.created or self.schema

    @property
    def is_filled(self) -> bool:
        return any(rows.origins or rows.keys for rows in self.writes)

    def fill(self, write: Write, reads: Reads) -> None:
        rows, names = write.rows, tuple(column.name for column in write.rows.columns)
        if not all(names) and rows.positions_known and len(names) == len(self.schema):
            names = tuple(name or listed for name, listed in zip(names, self.schema, strict=True))
            rows = rows.renamed(names)
        self.writes.append(rows)
        self.reads.add(reads)
        self.reads.doubt(write.unread)
        has_more = not rows.positions_known or any(rest.chance and rest.datasets for rest in rows.unlisted)
        if has_more and not (self.schema and self.complete) and not reads.unread:
            self.reads.doubt(reasons.STAR)
        if any(column.origins and not column.name for column in rows.columns):
            self.reads.doubt(reasons.UNNAMED)
        if write.creates and not (write.keeps and self.schema):
            self.is_new = True
            self.created = names if all(names) and not any(rest.chance for rest in rows.unlisted) else ()

    def alter(self, old: str, new: str) -> None:
        self.renames_stored |= bool(old and new) and old.casefold() != new.casefold() and not self.is_new
        if new and new.casefold() not in map(str.casefold, self.schema) and self.complete and not self.is_new:
            # The schema is from before this statement. Later SQL needs the columns that the table has now.
            self.created = self.columns
        if old:
            self.writes = [with_column(rows, old, new) for rows in self.writes]
        if self.created:
            altered = with_column(Relation().renamed(self.created), old, new)
            self.created = tuple(column.name for column in altered.columns)

    def lineage(self, budget: Budget, doubts: Sequence[str] = ()) -> Lineage:
        """Its column edges, and as `inputs` every dataset read for it."""
        schema = self.schema or self.created
        spelling = {name.casefold(): name for name in schema} | {name: name for name in schema}
        targets: dict[str, Origins] = {}
        for rows in self.writes:
            columns = [column for column in rows.columns if column.name]
            passed_on = []
            if any(rest.chance for rest in rows.unlisted):
                budget.spend(len(schema) * len(rows.unlisted))
                passed_on = [Column(name, rows.column(name)) for name in schema if rows.listed(name) is None]
            for name, origins in (*columns, *passed_on):
                name = spelling.get(name) or spelling.setdefault(name.casefold(), name)
                targets[name] = targets.get(name, NOTHING) | origins
        edges = [flow for name, origins in targets.items() for flow in flows(origins, name)]
        edges += flows(keys := together(rows.keys for rows in self.writes), "")
        if self.external and not self.is_filled:
            doubts = [*doubts, reasons.LOAD]
        unread = reasons.sentences(
            [*self.reads.unread, *doubts, *gaps(keys.union(self.reads.named, *targets.values()))]
        )
        references = tuple(sorted(stored_columns(self.reads.named) - {edge[:2] for edge in edges}))
        inputs = None if unread and not self.reads.datasets else tuple(sorted(self.reads.datasets))
        return Lineage(tuple(sorted(edges)), tuple(targets), inputs, Authority.INFERRED, "", unread, references)
