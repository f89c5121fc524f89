"""Links datasets, jobs and runs to the facets that are winning, and keeps no facet that nothing has."""

from collections.abc import Mapping
from typing import Any

from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.facts import Facet
from graph_lineage.model.merging import Claims, claim, claimed
from graph_lineage.model.names import identity, sort_key

LONGEST_NAME_BYTES = 32_000
"""Neo4j refuses to index longer text."""


def name_row(node_id: str, namespace: str, name: str) -> dict[str, Any]:
    indexed = _indexable(name)
    names = {"name": indexed, "fullName": None if indexed == name else name, "searchName": search_text(name)}
    return {"id": node_id, "namespace": namespace, "sortKey": sort_key(namespace, name), **names}


def search_text(text: str) -> str:
    return _indexable(text.casefold())


def _indexable(text: str) -> str:
    return text.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore")


class FacetChanges:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._summaries: dict[tuple[str, str], tuple[str, ...]] = {}
        self._linked: set[str] = set()

    def claim(self, claims: Claims, name: str, weight: int, facet: Facet) -> None:
        claim(claims, name, weight, facet.id)
        if facet.summary:
            self._summaries[name, facet.id] = facet.summary

    def relink(self, label: str, owner: str, before: Claims, after: Claims) -> Mapping[str, tuple[str, ...]]:
        """Gives the summary of each facet that changed, by name."""
        space, changed = self._space, {}
        for name in after.keys() | before.keys():
            facet_id = claimed(after, name) or ""
            if facet_id != (old := claimed(before, name) or ""):
                changed[name] = self._summaries.get((name, facet_id), ())
                if old:
                    space.queue(
                        "unlink_runs" if label == "run" else "unlink", id=owner, type="HAS_FACET", name=name, other=""
                    )
                    space.queue_once("delete_unused_facets", old)
                if facet_id:
                    self.link(label, owner, name, facet_id)
        if label != "run" and "ownership" in changed:
            self._relink_owners(label, owner, before, changed["ownership"])
        return changed

    def link(self, label: str, owner: str, name: str, facet_id: str) -> None:
        self._space.queue(f"link_{label}_facets", id=owner, name=name, facet=facet_id)
        self.need(facet_id)

    def need(self, facet_id: str) -> None:
        """Stores it, unless the graph has it."""
        self._linked.add(facet_id)

    def _relink_owners(self, label: str, owner: str, before: Claims, names: tuple[str, ...]) -> None:
        space = self._space
        if claimed(before, "ownership"):
            space.queue("unlink", id=owner, type="OWNED_BY", name="", other="")
            for (old,) in space.execute("read/owner_ids", ids=[owner]):
                space.queue_once("delete_unused", old)
        for name in dict.fromkeys(names):
            space.queue_once("merge_owners", owner_id := identity("owner", name), name=name)
            space.queue(f"link_{label}_owners", id=owner, owner=owner_id)

    def save(self) -> None:
        space = self._space
        for each in self._linked - {row[0] for row in space.execute("read/stored_facets", ids=list(self._linked))}:
            content = space.documents.offered(each) or space.documents.get(each, bytes)
            space.queue("create_facets", id=each, json=content.decode())


def summary_part(changed: Mapping[str, tuple[str, ...]], facet: str, place: int = 0) -> str | None:
    """None if the facet has not changed, which leaves the property as it is. Empty text removes it."""
    return (changed[facet] or ("", ""))[place] if facet in changed else None
