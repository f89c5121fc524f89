"""A graph in memory, which takes copies of nodes and relationships from either engine."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from graph_lineage.graph.embedded import require_installed
from graph_lineage.graph.engine import Rows
from graph_lineage.graph.statements import filled

Properties = Mapping[str, Any]

_column_types: dict[str, dict[str, str]] = {}
"""By table and property. Every scratch graph has the same."""


class Scratch:
    def __init__(self, time_left: Callable[[], float | None]) -> None:
        require_installed("A check needs it also on Neo4j. Run the server on another platform")
        from graph_lineage.graph.ladybug_engine import InMemoryEngine

        self._engine, self._time_left = InMemoryEngine(), time_left

    def run(self, statement: str, /, **parameters: Any) -> Rows:
        """Reads or writes. No transaction is needed, as a graph that fails is thrown away."""
        return self._engine.read(statement, parameters, self._time_left())

    def lacking(self, label: str, ids: Collection[str]) -> list[str]:
        return list(set(ids) - {row[0] for row in self.run(filled("overlay/present", label), ids=list(ids))})

    def add_nodes(self, label: str, nodes: Iterable[Properties]) -> None:
        for assignments, rows in self._alike(label, (({}, node) for node in nodes)):
            self.run(filled("overlay/create_nodes", label, assignments), rows=rows)

    def add_relationships(self, start: str, kind: str, end: str, found: Iterable[tuple[str, str, Properties]]) -> None:
        """Between nodes with the labels `start` and `end`, by their ids."""
        ended = (({"startId": one, "endId": other}, properties) for one, other, properties in found)
        for assignments, rows in self._alike(kind, ended):
            self.run(filled("overlay/create_relationships", start, kind, end, assignments), rows=rows)

    def _alike(
        self, table: str, items: Iterable[tuple[dict[str, Any], Properties]]
    ) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        """Rows that set the same properties, since the engine cannot tell the type of a null or of an empty list."""
        if table not in _column_types:
            _column_types[table] = {row[0]: row[1] for row in self.run(filled("overlay/table_columns", table))}
        groups: dict[tuple[str, ...], list[dict[str, Any]]] = {}
        for row, properties in items:
            assignments = []
            for name, kind in _column_types[table].items():
                if (value := properties.get(name)) == []:
                    assignments.append(f"`{name}`: []")
                elif value is not None:
                    row[name] = _as_text(value) if kind == "TIMESTAMP" else value
                    assignments.append(f"`{name}`: CAST(row.`{name}` AS {kind})")
            groups.setdefault(tuple(assignments), []).append(row)
        return ((", ".join(assignments), rows) for assignments, rows in groups.items())

    def close(self) -> None:
        self._engine.close()


def _as_text(moment: Any) -> str:
    """Of Python's datetime, or of the Neo4j driver's."""
    return str((moment.to_native() if hasattr(moment, "to_native") else moment).isoformat())
