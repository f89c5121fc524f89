"""What a name means at one place in a query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from graph_lineage.sql.origins import NOTHING, Origins, stored_columns
from graph_lineage.sql.relations import Relation, ambiguous, missing, side_by_side, unlisted_column
from graph_lineage.sql.structs import member, member_names, packed


@dataclass
class Scope:
    outer: "Scope | None" = None
    ctes: dict[str, Relation] = field(default_factory=dict)
    sources: dict[str, Relation] = field(default_factory=dict)
    qualified: dict[str, Relation] = field(default_factory=dict)
    """The tables among the sources, as `schema.table` and `database.schema.table`."""
    rows: Relation = field(default_factory=Relation)
    """The sources joined: what `*` gives."""
    aliases: dict[str, Origins] = field(default_factory=dict)
    """Names that `*` does not give, such as those of the columns selected so far."""
    macros: dict[str, exp.Expr] = field(default_factory=dict)
    """Names of expressions, which are read where they are used."""
    windows: dict[str, exp.Expr] = field(default_factory=dict)

    def inner(self) -> "Scope":
        return Scope(outer=self, ctes=self.ctes)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def add(self, alias: str, relation: Relation, joined: Relation | None = None) -> None:
        self.sources[alias.casefold()] = relation
        self.rows = side_by_side([self.rows, relation]) if joined is None else joined

    def source(self, *name: str) -> Relation | None:
        """By its alias, or by the end of a qualified name."""
        for scope in self.outwards():
            found = scope.qualified.get(".".join(name).casefold()) or scope.sources.get(name[-1].casefold())
            if found is not None:
                return found
        return None

    def resolve(self, parts: Sequence[str]) -> Origins:
        """A dotted name: `column`, `table.column` or `schema.table.column`, each perhaps followed by struct members."""
        for at in range(1, len(parts)):
            source = self.source(*parts[:at])
            if source and (
                source.listed(parts[at]) is not None or not member_names(source.listed(parts[0]) or NOTHING)
            ):
                return member(source.column(parts[at]), *parts[at + 1 :])
            if self.listed(parts[0]) is not None:
                break  # A struct, which may be named as its table is.
        found = self.column(parts[0])
        if found is None:
            nearest = next((scope.rows.unlisted for scope in self.outwards() if scope.rows.unlisted), ())
            return missing(nearest, ".".join(parts))
        return member(found, *parts[1:])

    def listed(self, name: str) -> Origins | None:
        """The column of this name, if a source is known to have one."""
        for scope in self.outwards():
            if found := scope.rows.all_listed(name):
                if len(found) > 1 and scope._is_ambiguous(name, found):
                    return scope.aliases.get(name.casefold(), ambiguous(name))
                return found[0]
            if not scope.rows.positions_known:
                break
        return None

    def column(self, name: str) -> Origins | None:
        """None if nothing in reach can have this name."""
        if (listed := self.listed(name)) is not None:
            return listed
        for scope in self.outwards():
            if (found := scope._not_listed(name)) is not None:
                return found
        return None

    def _is_ambiguous(self, name: str, found: Sequence[Origins]) -> bool:
        holders = sum(source.listed(name) is not None for source in self.sources.values())
        return holders > 1 and any(stored_columns(other) != stored_columns(found[0]) for other in found[1:])

    def _not_listed(self, name: str) -> Origins | None:
        folded = name.casefold()
        aliased = self.aliases.get(folded)
        # After `lower(email) AS email`, the table is known to have an `email`, and a table's column comes first.
        if aliased is not None and not any(origin.field.casefold() == folded for origin in aliased):
            return aliased
        if (row := self.sources.get(folded)) is not None and row.positions_known and aliased is None:
            return packed(row.columns)
        unlisted = unlisted_column(self.rows.unlisted, name)
        return unlisted if stored_columns(unlisted) or (unlisted and aliased is None) else aliased
