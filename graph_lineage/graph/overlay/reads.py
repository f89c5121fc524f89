"""Answers a read from both graphs: each row comes from the one that owns what the row is about."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from graph_lineage.graph.engine import Rows
from graph_lineage.graph.overlay.scratch import Scratch
from graph_lineage.graph.timed_reads import Reads

_ABOUT_THE_FIRST_COLUMN = """
    claims columns dataset_properties datasets defined_sql distinct_names earlier_columns fields grants job_links jobs
    last_emptied linked_facets list_unfed_views list_unread_outputs mappings properties renames schema_sizes states
    tagged_fields tags writes_into
""".split()  # noqa: SIM905
_ABOUT_THE_SECOND_COLUMN = """
    fed_datasets jobs_with_several_outputs jobs_without_outputs members same_name_datasets untraced_writes writes_from
""".split()  # noqa: SIM905
_OWNER_COLUMN = dict.fromkeys(_ABOUT_THE_FIRST_COLUMN, 0) | dict.fromkeys(_ABOUT_THE_SECOND_COLUMN, 1)

_EDGES = {"upstream_fields", "downstream_fields", "upstream_datasets", "downstream_datasets"}
"""An edge goes with its mapping."""

_ONLY_GROWING = """
    applied_sql applied_until facets job_runs list_roles list_tag_keys mapping_runs overlapping kinds_present
    references run_datasets runs schema_columns unwritten_outputs virtual_tables write_attempts
""".split()  # noqa: SIM905
"""Events only add to these, or a row too many does no harm. The scratch graph's come first, as they are the later."""

_SHORT_CUTS = {"blind_spot_candidates_upstream", "blind_spot_candidates_downstream"}
"""On the scratch graph's engine they rule nothing out."""


class OverlayReads:
    def __init__(self, stored: Reads, scratch: Scratch, owns: Callable[[str], bool]) -> None:
        self._stored, self._scratch, self._owns = stored, scratch, owns
        self.judging = True
        """While a verdict is worked out, a statement that is not listed above fails: it would miss the change.

        Afterwards it sees only the stored graph, as when an answer goes on to a dataset's runs.
        """

    def time_left(self) -> float | None:
        return self._stored.time_left()

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        name = statement.removeprefix("read/")
        if name == "same_name_datasets":  # Each graph may have just one of several.
            rows = self._by_owner(statement, _OWNER_COLUMN[name], parameters | {"fewest": 1})
            counts = Counter(row[0] for row in rows)
            return [row for row in rows if counts[row[0]] >= parameters["fewest"]]
        if name in _OWNER_COLUMN:
            return self._by_owner(statement, _OWNER_COLUMN[name], parameters)
        if name in _EDGES:
            return self._edges(statement, parameters)
        if name in _ONLY_GROWING:
            return [*self._scratch.run(statement, **parameters), *self._stored.read(statement, **parameters)]
        if name in _SHORT_CUTS:
            return self._scratch.run(statement, **parameters)
        if name == "role_datasets":
            return self._role_datasets(statement, parameters)
        if name == "next_emptied":
            stored, owned = (
                [it for it in parameters["rows"] if self._owns(it["id"]) is side] for side in (False, True)
            )
            return [*self._stored.read(statement, rows=stored), *self._scratch.run(statement, rows=owned)]
        if self.judging:
            raise NotImplementedError(f"a check reads {statement}, which graph/overlay/reads.py does not list")
        return self._stored.read(statement, **parameters)

    def _by_owner(self, statement: str, column: int, parameters: dict[str, Any]) -> Rows:
        stored = (row for row in self._stored.read(statement, **parameters) if not self._owns(row[column]))
        return [*stored, *(row for row in self._scratch.run(statement, **parameters) if self._owns(row[column]))]

    def _edges(self, statement: str, parameters: dict[str, Any]) -> Rows:
        """Each node with a list of its edges. Neo4j also answers for nodes further on, so both graphs have to."""
        edges: dict[str, list[Any]] = {each: [] for each in parameters["ids"]}
        for node, *row in self._stored.read(statement, **parameters):
            found = row[0] if len(row) == 1 else [row]
            edges.setdefault(node, []).extend(edge for edge in found if not self._owns(edge[0]))
        for node, *edge in self._scratch.run(statement, **parameters | {"ids": list(edges)}):
            edges[node].append(edge)
        return list(edges.items())

    def _role_datasets(self, statement: str, parameters: dict[str, Any]) -> Rows:
        held: dict[str, list[str]] = {}
        for role, ids in (*self._stored.read(statement, **parameters), *self._scratch.run(statement, **parameters)):
            held.setdefault(role, []).extend(ids)
        return list(held.items())
