"""Matches the table names in a script to the event's datasets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from sqlglot import exp

from graph_lineage.model.names import DatasetName

TableName = tuple[str, ...]

_QUOTES = re.compile(r'["`\[\]]')


def table_name(table: exp.Table) -> TableName:
    return tuple(piece for part in table.parts for piece in part.name.split(".")) or ("",)


def folded(name: TableName) -> TableName:
    return tuple(part.casefold() for part in name)


def _parts(dataset: DatasetName) -> TableName:
    name = _QUOTES.sub("", dataset.name)
    if "/" in name:
        # A warehouse keeps `shop.orders` in `.../shop.db/orders`; other folders say nothing about the database.
        *folders, table = name.rstrip("/").split("/")
        return (folders[-1].removesuffix(".db"), table) if folders and folders[-1].endswith(".db") else (table,)
    return tuple(name.split("."))


def _agree(one: TableName, other: TableName) -> bool:
    """Whether the shorter name is the end of the longer one."""
    return all(a == b or not a for a, b in zip(reversed(one), reversed(other), strict=False))


def named_like(table: TableName, outputs: Iterable[DatasetName]) -> list[DatasetName]:
    """A table that the event leaves out, as dbt does its seeds, if the SQL names it as fully as an output is named."""
    if len(table) < 2 or not all(table):
        return []
    alike = {output.namespace for output in outputs if "/" not in output.name and len(_parts(output)) == len(table)}
    return [DatasetName(namespace, ".".join(table)) for namespace in sorted(alike)]


class DatasetIndex:
    def __init__(self, datasets: Iterable[DatasetName], aliases: Mapping[DatasetName, Iterable[DatasetName]]) -> None:
        self._by_table: dict[str, list[tuple[DatasetName, TableName]]] = defaultdict(list)
        for dataset in datasets:
            for parts in map(_parts, (dataset, *aliases.get(dataset, ()))):
                self._by_table[parts[-1].casefold()].append((dataset, parts))

    def matches(self, name: TableName) -> list[DatasetName]:
        """The datasets that fit best: most qualifiers in common, and then the same letter case."""
        scores = [
            (dataset, (min(len(parts), len(name)), len(parts) == len(name), _agree(name, parts)))
            for dataset, parts in self._by_table.get(name[-1].casefold(), ())
            if _agree(folded(name), folded(parts))
        ]
        best = max((score for _, score in scores), default=None)
        return list(dict.fromkeys(dataset for dataset, score in scores if score == best))
