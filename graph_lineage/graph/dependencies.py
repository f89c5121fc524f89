"""What a search of the graph rests on, and which datasets have been written to since."""

from typing import Any, NamedTuple

from graph_lineage.graph.engine import Rows, has_nothing_to_do
from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timed_reads import Reads
from graph_lineage.model.names import id_prefix

_LOADS_OF_NAMES = frozenset(f"read/{name}" for name in ("datasets", "members", "claims"))
_SAME_AFTER_A_REPEATED_RUN = _LOADS_OF_NAMES | {
    f"read/{name}"
    for name in (
        *("upstream_fields", "downstream_fields", "upstream_datasets", "downstream_datasets"),
        *("mappings", "kinds_present", "writes_into", "writes_from", "jobs"),
        *("columns", "schema_sizes", "states", "tags", "list_tag_keys", "grants", "list_roles"),
    )
}
"""Mappings come with the times of their runs. A rule that compares those must first make a read that is not
listed here, as that of a schema narrower than its dataset does, or else be known to `Recorder.dependencies`.
"""
_SAME_IF_EMPTY = frozenset(f"read/{name}" for name in ("last_emptied", "fed_datasets", "virtual_tables"))


class Written(NamedTuple):
    """Ids of dataset names, each with its aliases."""

    touched: set[str]
    """All that a write named, if only for a repeated run."""
    changed: set[str]
    """Those whose names, fields or intervals changed, and their neighbours, which may have a new way on."""


class Dependencies(NamedTuple):
    """Datasets, each by its `id_prefix`."""

    reached: frozenset[str]
    timed: frozenset[str]
    """Those of them whose times and runs matter too."""


def written_since(session: ReadSession, version: int) -> Written:
    def load() -> Written:
        rows = session.read("read/list_touched", version=version)
        own = _with_aliases(session, [row for row in rows if row[2]])
        changed = own | _with_aliases(session, session.read("read/adjacent_datasets", ids=list(own)))
        return Written(changed | _with_aliases(session, rows), changed)

    return session.cached_for_query("written since", [version], lambda _: {version: load()})[version]


def _with_aliases(session: ReadSession, rows: Rows) -> set[str]:
    members = session.read("read/members", ids=list({row[1] for row in rows if row[1]}))
    return {*(row[0] for row in rows), *(member for _, member in members)}


class Recorder:
    """Notes the datasets that its `session` is asked about, or whose fields it is.

    To load a dataset's names and fields does not count, or every search would rest on the tables that all jobs join.
    """

    def __init__(self, outer: ReadSession) -> None:
        self.time_left = outer.time_left
        self._loaded: set[str] = set()
        self._asked: set[str] = set()
        self._read_times = False
        self.session = outer.through(self._wrap)

    def _wrap(self, reads: Reads) -> Reads:
        self._reads = reads
        return self

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        if has_nothing_to_do(parameters):
            return []
        noted = self._loaded if statement in _LOADS_OF_NAMES else self._asked
        noted.update(map(id_prefix, parameters.get("ids", ())))
        rows = self._reads.read(statement, **parameters)
        if statement not in _SAME_AFTER_A_REPEATED_RUN and (rows or statement not in _SAME_IF_EMPTY):
            self._read_times = True
        return rows

    def dependencies(self, starts: set[str]) -> Dependencies:
        reached = frozenset(self._asked & self._loaded).union(map(id_prefix, starts))
        views = self.session.find_datasets(())
        if self._read_times or any(view.renamed for view in views.values()):
            return Dependencies(reached, reached)
        # Times decide which of several names and spellings is shown, and a later run can give a write its SQL.
        aliased = (each for each, view in views.items() if len(view.members) > 1)
        untraced = (each.output for each in self.session.find_mappings(()).values() if not each.states_fields)
        return Dependencies(reached, reached.intersection(map(id_prefix, (*aliased, *untraced))))
