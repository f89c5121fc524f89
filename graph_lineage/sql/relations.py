"""The rows that a table or a query gives, with each column's origins. Schemas may be missing or incomplete."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from graph_lineage.model import reasons
from graph_lineage.model.names import DatasetName
from graph_lineage.model.schema import prefixes
from graph_lineage.sql.origins import NOTHING, Origin, Origins, Use, through, together, unknown
from graph_lineage.sql.structs import ANY_MEMBERS, below, member, member_names


class Column(NamedTuple):
    name: str
    origins: Origins


class Chance(IntEnum):
    """That there are columns beyond the listed ones."""

    NONE = 0
    POSSIBLE = 1
    """A schema may be incomplete: dbt lists documented columns only."""
    LIKELY = 2
    """There is no schema at all."""


class Unlisted(NamedTuple):
    """What a name means that no schema lists. A `*` passes it on."""

    datasets: frozenset[DatasetName]
    """The tables whose column it would be: several after a UNION."""
    chance: Chance
    excluded: frozenset[str] = frozenset()
    origins: Origins = NOTHING
    """The value whose member it would be, as after an UNNEST."""

    @property
    def likely(self) -> bool:
        return self.chance is Chance.LIKELY


@dataclass(frozen=True)
class Relation:
    columns: tuple[Column, ...] = ()
    unlisted: frozenset[Unlisted] = frozenset()
    keys: Origins = NOTHING
    """What decides which rows there are."""

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        found = defaultdict(list)
        for column in self.columns:
            found[column.name.casefold()].append(column)
        return found

    def all_listed(self, name: str) -> list[Origins]:
        """Those spelled exactly so, or else those in another letter case."""
        alike = self._by_name.get(name.casefold(), ())
        return [it.origins for it in alike if it.name == name] or [it.origins for it in alike]

    def listed(self, name: str) -> Origins | None:
        return next(iter(self.all_listed(name)), None)

    def column(self, name: str) -> Origins:
        found = self.listed(name)
        return (unlisted_column(self.unlisted, name) or missing(self.unlisted, name)) if found is None else found

    @property
    def positions_known(self) -> bool:
        return not any(rest.likely for rest in self.unlisted)

    @property
    def unexpanded(self) -> Origins:
        """Stands for the columns of a `*` that no schema lists."""
        return together(
            rest.origins | (unknown(reasons.STAR) if rest.datasets else NOTHING)
            for rest in self.unlisted
            if rest.likely
        )

    @property
    def origins(self) -> Origins:
        return together(column.origins for column in self.columns) | self.unexpanded

    def at(self, position: int) -> Origins:
        """Counted from 1."""
        if self.positions_known and 0 < position <= len(self.columns):
            return self.columns[position - 1].origins
        return self.unexpanded or unknown(f"there is no column number {position}")

    def renamed(self, names: Sequence[str]) -> "Relation":
        """With its first columns given these names."""
        if not names:
            return self
        known, rest = self.columns if self.positions_known else (), self.unexpanded
        named = (Column(name, known[at].origins if at < len(known) else rest) for at, name in enumerate(names))
        return Relation((*named, *known[len(names) :]), keys=self.keys)

    def numbered(self) -> "Relation":
        """As DuckDB names a column that is there twice: `id`, `id_1`."""
        repeats: dict[str, int] = {}
        columns = []
        for column in self.columns:
            name, stem = column.name, column.name.casefold()
            while name and name.casefold() in repeats:
                repeats[stem] += 1
                name = f"{column.name}_{repeats[stem]}"
            repeats[name.casefold()] = 0
            columns.append(Column(name, column.origins))
        return replace(self, columns=tuple(columns))

    def without(self, names: Iterable[str]) -> "Relation":
        folded = frozenset(name.casefold() for name in names)
        return replace(
            self,
            columns=tuple(column for column in self.columns if column.name.casefold() not in folded),
            unlisted=frozenset(rest._replace(excluded=rest.excluded | folded) for rest in self.unlisted),
        )

    def keyed(self, keys: Origins) -> "Relation":
        return replace(self, keys=self.keys | keys) if keys else self


def made_of(origins: Origins, chance: Chance = Chance.LIKELY) -> Relation:
    """Rows whose columns are not known by name, and all come from these origins."""
    return Relation(unlisted=frozenset({Unlisted(frozenset(), chance, origins=origins)}))


def unknown_table(reason: str) -> Relation:
    return made_of(unknown(reason))


UNKNOWN_TABLE = unknown_table("")
"""One that is no dataset. Whoever looked for it knows why, and says so."""


def stored(
    dataset: DatasetName, columns: Sequence[str], members: Sequence[str] | None = None, *, complete: bool = True
) -> Relation:
    """`members` are the paths of the nested fields, if they are known."""
    parents = {parent for path in members or () for parent in prefixes(path)}
    nested = {name: below(name, members or ()) for name in columns if name in parents}
    origins = (Origin(dataset, it, members=ANY_MEMBERS if members is None else nested.get(it, ())) for it in columns)
    chance = Chance.LIKELY if not columns else Chance.NONE if complete else Chance.POSSIBLE
    return Relation(
        tuple(Column(origin.field, frozenset({origin})) for origin in origins),
        frozenset({Unlisted(frozenset({dataset}), chance)}),
    )


def unpacked(struct: Origins) -> Relation:
    """A column for each member."""
    if names := member_names(struct):
        return Relation(tuple(Column(name, member(struct, name)) for name in names))
    return made_of(struct | unknown("the members of a struct are not known"))


def unlisted_column(candidates: Iterable[Unlisted], name: str) -> Origins:
    """Nothing when no table can hold the column, and unknown when several can: a guess is worse than a gap."""
    possible = [rest for rest in candidates if rest.chance and name.casefold() not in rest.excluded]
    holders = {(rest.datasets, rest.origins) for rest in [rest for rest in possible if rest.likely] or possible}
    if len(holders) != 1:
        return ambiguous(name) if holders else NOTHING
    datasets, origins = holders.pop()
    return frozenset(Origin(dataset, name, members=ANY_MEMBERS) for dataset in datasets) | member(origins, name)


def ambiguous(name: str) -> Origins:
    return unknown(f"column {name} could come from more than one table")


def missing(candidates: Iterable[Unlisted], name: str) -> Origins:
    """A column that the statement names and no table has. If the schemas are right, the statement fails."""
    tables = {dataset for rest in candidates if name.casefold() not in rest.excluded for dataset in rest.datasets}
    where = " or ".join(sorted(table.name for table in tables)) or "any table that it could come from"
    return unknown(f"column {name} is not in {where}")


def side_by_side(relations: Sequence[Relation]) -> Relation:
    return Relation(
        tuple(column for relation in relations for column in relation.columns),
        frozenset(rest for relation in relations for rest in relation.unlisted),
        together(relation.keys for relation in relations),
    )


def stacked(top: Relation, bottom: Relation, by_name: bool = False) -> Relation:
    """A UNION. Where a `*` hides the positions, the branches are taken to use the same names, which is admitted."""
    keys = top.keys | bottom.keys
    if not by_name and top.positions_known and bottom.positions_known and len(top.columns) == len(bottom.columns):
        pairs = zip(top.columns, bottom.columns, strict=True)
        columns = [Column(upper.name, upper.origins | lower.origins) for upper, lower in pairs]
    else:
        names = [column.name for column in top.columns]
        if by_name or any(rest.chance for rest in top.unlisted):
            names += [column.name for column in bottom.columns if top.listed(column.name) is None]
        if not by_name:
            keys |= unknown("the branches of a UNION were matched by name, since their columns are not all known")

        def value(branch: Relation, name: str) -> Origins:
            return (branch.listed(name) or NOTHING) if by_name and branch.positions_known else branch.column(name)

        columns = [Column(name, value(top, name) | value(bottom, name)) for name in names]
    if len(top.unlisted) != 1 or len(bottom.unlisted) != 1:
        return Relation(tuple(columns), top.unlisted | bottom.unlisted if by_name else top.unlisted, keys)
    one, other = sorted((*top.unlisted, *bottom.unlisted), key=lambda rest: rest.chance)
    if one.chance is Chance.NONE and other.chance:
        return Relation(tuple(columns), frozenset({other if by_name else one}), keys)
    datasets, excluded = one.datasets | other.datasets, one.excluded | other.excluded
    both = Unlisted(datasets, other.chance if by_name else one.chance, excluded, one.origins | other.origins)
    return Relation(tuple(columns), frozenset({both}), keys)


def filtered_by(rows: Relation, other: Relation) -> Relation:
    """An EXCEPT: the other side removes rows and gives no value."""
    return rows.keyed(other.keys | through(other.origins, Use.FILTER))
