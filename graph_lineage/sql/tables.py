"""Matches the table names in a script to the event's datasets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlglot import exp

from graph_lineage.model.names import DatasetName

TableName = tuple[str, ...]

_FORMAT = re.compile(r"^(?:avro|csv|delta|iceberg|json|orc|parquet|text)\.", re.IGNORECASE)
_SESSION = re.compile(r"^(?:global_temp|pg_temp|_session|tempdb\.\w*(?=\.#))\.", re.IGNORECASE)
_QUOTES = re.compile(r'["`\[\]]')


def table_name(table: exp.Table) -> TableName:
    if isinstance(table.this, exp.Parameter):
        return (f"@{table.this.name}",)
    return name_from(".".join(part.name for part in table.parts))


def name_from(text: str) -> TableName:
    """A path is one part, without the format that Spark puts before it. A temporary table has no schema."""
    if "/" in text:
        return (_FORMAT.sub("", text),)
    return tuple(_SESSION.sub("", text).split("."))


def table_node(name: TableName) -> exp.Table:
    return exp.Table(this=exp.Identifier(this=".".join(name), quoted=True))


def folded(name: TableName) -> TableName:
    return tuple(part.casefold() for part in name)


def is_wildcard(name: TableName) -> bool:
    """BigQuery's `events_*` is every table whose name starts that way."""
    return name[-1].endswith("*") and "/" not in name[-1]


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


def _path(text: str) -> str:
    """Without its scheme, as `bucket/folder/`."""
    return f"{re.sub(r'^[a-z0-9]+:(?=/)', '', text).strip('/@')}/"


def named_like(table: TableName, outputs: Iterable[DatasetName]) -> list[DatasetName]:
    """A table that the event leaves out, as dbt does its seeds, if the SQL names it as fully as an output is named."""
    if len(table) < 2 or not all(table):
        return []
    alike = {output.namespace for output in outputs if "/" not in output.name and len(_parts(output)) == len(table)}
    return [DatasetName(namespace, ".".join(table)) for namespace in sorted(alike)]


class DatasetIndex:
    def __init__(self, datasets: Iterable[DatasetName], aliases: Mapping[DatasetName, Iterable[DatasetName]]) -> None:
        self._by_table: dict[str, list[tuple[DatasetName, TableName]]] = defaultdict(list)
        self._paths: list[tuple[DatasetName, str]] = []
        for dataset in datasets:
            for name in (dataset, *aliases.get(dataset, ())):
                parts = _parts(name)
                self._by_table[parts[-1].casefold()].append((dataset, parts))
                whole = f"{name.namespace.rstrip('/')}/{name.name.lstrip('/')}"
                self._paths += [(dataset, _path(name.name)), (dataset, _path(whole))]

    def matches(self, name: TableName) -> list[DatasetName]:
        """The datasets that fit best: most qualifiers in common, and then the same letter case."""
        if "/" in name[-1]:
            path = _path(name[-1])
            return _best([(dataset, (len(folder),)) for dataset, folder in self._paths if path.startswith(folder)])
        if is_wildcard(name):
            tables = sorted(table for table in self._by_table if table.startswith(name[-1][:-1].casefold()))
            return [dataset for table in tables for dataset in self._named((*name[:-1], table))]
        return self._named(name)

    def _named(self, name: TableName) -> list[DatasetName]:
        scores = [
            (dataset, (min(len(parts), len(name)), len(parts) == len(name), _agree(name, parts)))
            for dataset, parts in self._by_table.get(name[-1].casefold(), ())
            if _agree(folded(name), folded(parts))
        ]
        return _best(scores)


def _best(scores: Sequence[tuple[DatasetName, tuple[int, ...]]]) -> list[DatasetName]:
    best = max((score for _, score in scores), default=None)
    return list(dict.fromkeys(dataset for dataset, score in scores if score == best))
