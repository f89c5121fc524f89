"""Which columns each relation has.

A model's come from its SQL and a seed's from its file, because catalog.json describes the warehouse as it was, and
would hide a column that the project has dropped since.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from graph_lineage.importers.dbt.artifacts import Catalog, CatalogColumn, DocumentedColumn, Node
from graph_lineage.importers.dbt.project import Relation
from graph_lineage.importers.dbt.queries import query_of
from graph_lineage.model.names import DatasetName
from graph_lineage.model.reasons import UNNAMED, sentences
from graph_lineage.model.schema import prefixes
from graph_lineage.sql.wire import Answer, Question
from graph_lineage.util.lenient import text

Analyse = Callable[[Question], Answer]
SeedHeader = Callable[[Node], Sequence[str]]
"""The names in the first row of a seed's file, or none if that is not at hand."""


class Basis(Enum):
    PROJECT = auto()
    CATALOG = auto()
    DOCUMENTATION = auto()
    """There may be more columns than these."""


@dataclass(frozen=True)
class Column:
    path: str
    """Dotted for a member of a struct, as dbt has it."""
    field: str
    """The same as the graph has it, with `[]` after an array."""
    type: str = ""
    description: str = ""
    parent: str = ""
    documented: tuple[DocumentedColumn, ...] = ()


@dataclass(frozen=True)
class Columns:
    listed: tuple[Column, ...]
    basis: Basis
    unread: str = ""
    """Why the SQL that builds the relation could not be read whole."""

    @property
    def complete(self) -> bool:
        return self.basis is not Basis.DOCUMENTATION

    @property
    def top_level(self) -> tuple[str, ...]:
        return tuple(each.path for each in self.listed if not each.parent)


def folded(name: str) -> str:
    return name.strip('"`[]').casefold()


class ColumnFinder:
    def __init__(self, catalog: Catalog, namespace: str, dialect: str, analyse: Analyse, header: SeedHeader) -> None:
        self._catalog = catalog
        self._namespace = namespace
        self._dialect = dialect
        self._analyse = analyse
        self._header = header
        self.found: dict[str, Columns] = {}

    def add(self, relation: Relation) -> None:
        """Its parents have to be added first."""
        tables = (self._catalog.table(node.unique_id) for node in relation.nodes)
        stored = sorted(next((it.columns.values() for it in tables if it), ()), key=lambda column: column.index)
        names, unread = self._from_project(relation, stored)
        basis = Basis.PROJECT if names else Basis.CATALOG if stored else Basis.DOCUMENTATION
        if basis is Basis.PROJECT:
            paths = _as_stored(names, stored)
        else:
            documented = (each.name.strip('"`') for node in relation.nodes for each in node.columns.values())
            paths = [each.name for each in stored] or list({folded(name): name for name in documented}.values())
        self.found[relation.name] = Columns(tuple(_described(paths, relation, stored)), basis, unread)

    def _from_project(self, relation: Relation, stored: Sequence[CatalogColumn]) -> tuple[Sequence[str], str]:
        if not relation.has_job:
            return self._header(relation.node) if relation.is_built else (), ""
        if not (query := query_of(relation.node)):
            return (), ""
        output = DatasetName(self._namespace, relation.name)
        inputs = [DatasetName(self._namespace, name) for name in relation.parents if name != relation.name]
        question = self._with_tables(Question(query, self._dialect, {}, {output: ()}), inputs)
        answer = self._analyse(question)
        if known := [each for each in answer.unlisted if each.name in self.found]:  # Named without `ref`.
            answer = self._analyse(question := self._with_tables(question, inputs + known))
        if not (lineage := answer.lineage.get(output)):
            return (), ""
        names = answer.columns.get(output, ())
        if not names and lineage.unread in ("", sentences([UNNAMED])):
            names = (*lineage.targets, *(it.name for it in stored if _is_generated(it.name, query)))
        if lineage.unread and (own := names or tuple(it.name for it in stored)):
            # The server also knows the model's own columns, which an incremental one reads.
            lineage = self._analyse(replace(question, outputs={output: own})).lineage.get(output, lineage)
        return names, lineage.unread

    def _with_tables(self, question: Question, tables: Sequence[DatasetName]) -> Question:
        known = {each: self.found.get(each.name, Columns((), Basis.DOCUMENTATION)) for each in tables}
        return replace(
            question,
            inputs={name: columns.top_level for name, columns in known.items()},
            members={name: tuple(it.field for it in each.listed if it.parent) for name, each in known.items()},
            incomplete=tuple(name for name, columns in known.items() if not columns.complete),
        )


def _is_generated(name: str, query: str) -> bool:
    """Whether a warehouse may have given this name to an expression that has no alias: `f0_`, `count`, `a + 1`."""
    if not name.isidentifier() or re.fullmatch(r"f\d+_|_c(ol)?\d+", name):
        return True
    return bool(re.search(rf"\b{name}\s*\(", query, re.IGNORECASE))


def _as_stored(names: Iterable[str], stored: Sequence[CatalogColumn]) -> list[str]:
    """Spelled as the warehouse has them, each with the members that it lists for a struct."""
    exact = {each.name for each in stored}
    spelling = {each.name.casefold(): each.name for each in stored}
    top_level = dict.fromkeys(name if name in exact else spelling.get(name.casefold(), name) for name in names)
    members = (each.name for each in stored if any(parent in top_level for parent in prefixes(each.name)))
    return list(dict.fromkeys([*top_level, *members]))


def _described(paths: Sequence[str], relation: Relation, stored: Sequence[CatalogColumn]) -> Iterable[Column]:
    config, by_name = relation.node.config, {each.name: each for each in stored}
    documentation: dict[str, list[DocumentedColumn]] = {}
    for each in (column for node in relation.nodes for column in node.columns.values()):
        documentation.setdefault(folded(each.name), []).append(each)
    seed_types = {folded(name): text(kind) for name, kind in config.column_types.items()}
    stems: dict[str, str] = {}
    for path in paths:
        documented, built = documentation.get(folded(path), []), by_name.get(path, CatalogColumn(name=path))
        declared = next(filter(None, (each.data_type for each in documented)), seed_types.get(folded(path), ""))
        description = next(filter(None, (each.description for each in documented)), built.comment)
        parent = next((each for each in prefixes(path) if each in stems), "")
        field = stems[parent] + path.removeprefix(parent) if parent else path
        if "struct" in (kind := built.type.lower()):
            stems[path] = f"{field}[]" if kind.startswith("array") else field
        yield Column(path, field, built.type or declared, description, parent, tuple(documented))
