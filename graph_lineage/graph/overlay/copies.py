"""Copy on write: whatever the writer asks about is copied into the scratch graph first.

The writer reads the claims about a dataset, a job or a source before it changes anything of it. At that moment the
scratch graph comes to **own** it: the node, its parts, and the lineage into it. The far end of each relationship is
copied bare, and the stored graph goes on answering for that.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from graph_lineage.graph.engine import Rows, has_nothing_to_do
from graph_lineage.graph.overlay.scratch import Scratch
from graph_lineage.graph.statements import filled
from graph_lineage.graph.timed_reads import Reads
from graph_lineage.graph.write.sql_backlog import BACKLOG_ID
from graph_lineage.model.errors import TooLarge
from graph_lineage.model.names import id_prefix
from graph_lineage.model.time import FOREVER

MOST_COPIES = 500_000
"""Nodes and relationships, for one check."""


class _Link(NamedTuple):
    type: str
    other: str
    incoming: bool = False
    owns_other: bool = False


_OWNED = {
    "Job": [
        _Link("DECLARES", "Mapping", owns_other=True),  # A JobEvent ends what the job declared before.
        _Link("HAS_INPUT", "Dataset"),
        _Link("HAS_OUTPUT", "Dataset"),
        _Link("CHILD_OF", "Job"),
        _Link("HAS_FACET", "Facet"),
        _Link("OWNED_BY", "Owner"),
        _Link("TAGGED", "Tag"),
    ],
    "Dataset": [
        _Link("HAS_FIELD", "Field", owns_other=True),
        _Link("HAS_SCHEMA", "Schema", owns_other=True),
        _Link("WRITES", "Mapping", incoming=True, owns_other=True),
        _Link("FEEDS", "Dataset", incoming=True),
        _Link("AFFECTS", "Field", incoming=True),
        _Link("GRANTED", "Role", incoming=True),
        _Link("HOSTS", "Source", incoming=True),
        _Link("SAME_AS", "Dataset"),
        _Link("DISTINCT_FROM", "Dataset"),
        _Link("HAS_FACET", "Facet"),
        _Link("HAS_PROPERTY", "Property"),
        _Link("HAS_STATE", "State"),
        _Link("OWNED_BY", "Owner"),
        _Link("TAGGED", "Tag"),
    ],
    "Mapping": [
        _Link("IN_FORCE", "Dataset", owns_other=True),
        _Link("REFERENCES", "Field"),
        _Link("HAS_FACET", "Facet"),
    ],
    "Field": [
        _Link("FLOWS_TO", "Field", incoming=True),
        _Link("RENAMED_TO", "Field", incoming=True),
        _Link("PART_OF", "Field"),
        _Link("ALIAS_OF", "Field"),
        _Link("HAS_PROPERTY", "Property"),
        _Link("TAGGED", "Tag"),
    ],
    "Schema": [_Link("HAS_COLUMN", "Field")],
    "Source": [_Link("HAS_STATE", "State")],
}
"""By label, the relationships that go with a node. Runs are left out, so a proposed one is always new."""

_BY_ID = {
    "read/documents": "LineageDocument",
    "read/stored_documents": "LineageDocument",
    "read/last_pages": "LineagePage",
    "read/facets": "Facet",
    "read/stored_facets": "Facet",
}
_FINDING_PAGES = {"read/pages_at", "read/owned_pages", "read/changing_pages"}
_NEVER_READ = {"write/create_sees", "write/create_saw", "write/create_grant_events", "write/delete_grant_events"}
"""No answer of a check comes from what these write."""


class Copies:
    def __init__(self, stored: Reads, scratch: Scratch) -> None:
        self._stored, self._scratch = stored, scratch
        self._owned = {BACKLOG_ID}  # The SQL that waits in the stored graph is its own writer's to read.
        self._prefixes: set[str] = set()
        self._copied: defaultdict[str, set[str]] = defaultdict(set)
        self._expanded: defaultdict[str, set[str]] = defaultdict(set)
        self._count = 0

    def owns(self, node_id: str) -> bool:
        """Whether the scratch graph answers for a dataset, a field, a job or a mapping."""
        return node_id in self._owned or id_prefix(node_id) in self._prefixes

    def datasets(self) -> list[str]:
        """The ids of those that it owns, stored or new."""
        return [row[0] for row in self._scratch.run(filled("overlay/present", "Dataset"), ids=list(self._owned))]

    def execute(self, statement: str, /, **parameters: Any) -> Rows:
        """For the writer."""
        if statement in _NEVER_READ or has_nothing_to_do(parameters):
            return []
        if statement == "read/claims":
            self._copy_claims(parameters["ids"])
        elif statement in _BY_ID:
            self._copy_once(_BY_ID[statement], parameters["ids"])
        elif statement in _FINDING_PAGES:
            self._copy_once("LineagePage", self._page_ids(statement, parameters))
        rows = self._scratch.run(statement, **parameters)
        # The writer goes by a mapping's last row. Its first runs are stored ones, and its last is a proposed one.
        if statement == "read/run_summaries":
            return [*rows, *self._stored.read(statement, **parameters)]
        if statement == "read/last_applications":
            return [*self._stored.read(statement, **parameters), *rows]
        return rows

    def finish(self) -> None:
        """Once the writer is done."""
        self._prefixes = set(map(id_prefix, self.datasets()))

    def _page_ids(self, statement: str, parameters: dict[str, Any]) -> list[str]:
        rows = self._stored.read(statement, **parameters)
        pages = [(parameters["timeline"], *row) for row in rows] if "timeline" in parameters else rows
        return [timeline if until == FOREVER else f"{timeline} {until}" for timeline, _, until, *_ in pages]

    def _copy_claims(self, ids: Collection[str]) -> None:
        new = set(ids) - self._copied["LineageClaims"] - {BACKLOG_ID}
        self._copied["LineageClaims"] |= new
        unowned = new - self._owned
        self._owned |= new
        rows = self._stored.read(filled("overlay/nodes", "LineageClaims"), ids=list(new))
        claims = {row[0]: row[1] for row in rows}
        self._scratch.add_nodes("LineageClaims", claims.values())
        unknown = claims.keys() & unowned
        self._own({label: self._present(label, unknown) for label in ("Job", "Dataset", "Mapping", "Source")})

    def _present(self, label: str, ids: Iterable[str]) -> set[str]:
        return {row[0] for row in self._stored.read(filled("overlay/present", label), ids=list(ids))}

    def _own(self, waiting: dict[str, set[str]]) -> None:
        """By label. A dataset is owned under all its names."""
        while any(waiting.values()):
            for label, links in _OWNED.items():
                if not (ids := waiting.pop(label, set()) - self._expanded[label]):
                    continue
                self._expanded[label] |= ids
                self._owned |= ids
                self._copy(label, ids)
                if label == "Dataset":
                    waiting[label] = self._other_names(ids)
                for link in links:
                    others = self._copy_relationships(label, link, ids)
                    if link.owns_other:
                        waiting.setdefault(link.other, set()).update(others)

    def _other_names(self, ids: set[str]) -> set[str]:
        nodes = self._scratch.run(filled("overlay/nodes", "Dataset"), ids=list(ids))
        groups = {node["lineageGroup"] for _, node in nodes if node["lineageGroup"]}
        return {member for _, member in self._stored.read("read/members", ids=list(groups))}

    def _copy_relationships(self, label: str, link: _Link, ids: set[str]) -> set[str]:
        """Gives the ids at their far ends."""
        pattern = f"<-[r:{link.type}]-" if link.incoming else f"-[r:{link.type}]->"
        rows = self._stored.read(filled("overlay/relationships", label, pattern, link.other), ids=list(ids))
        self._spend(len(rows))
        self._copy(link.other, others := {other for _, other, _ in rows})
        if link.incoming:
            self._scratch.add_relationships(link.other, link.type, label, ((b, a, it) for a, b, it in rows))
        else:
            self._scratch.add_relationships(label, link.type, link.other, ((a, b, it) for a, b, it in rows))
        return others

    def _copy_once(self, label: str, ids: Iterable[str]) -> None:
        """One that the writer has deleted since must not come back."""
        new = set(ids) - self._copied[label]
        self._copied[label] |= new
        self._copy(label, new)

    def _copy(self, label: str, ids: set[str]) -> None:
        rows = self._stored.read(filled("overlay/nodes", label), ids=self._scratch.lacking(label, ids))
        self._spend(len(rows))
        self._scratch.add_nodes(label, (node for _, node in rows))

    def _spend(self, copies: int) -> None:
        self._count += copies
        if self._count > MOST_COPIES:
            raise TooLarge(
                f"the datasets of the change have more than {MOST_COPIES:,} nodes and relationships; check it in parts"
            )
