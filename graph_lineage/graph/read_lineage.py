"""The edges and the mappings that count at an instant, or in a window."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from graph_lineage.graph.datetimes import bounds
from graph_lineage.graph.edge_properties import EdgeProperties, routes_of
from graph_lineage.graph.engine import until_visible
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import GraphChanged
from graph_lineage.model.lineage import Flow, is_direct
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import When, Window
from graph_lineage.model.validity import Flag

Link = TypeVar("Link")
_Found = dict[str, list[tuple[StoredMapping, Sequence[Any]]]]
"""By node, the mapping of each edge that counts, and the rest of its row."""
_Make = Callable[[Any, Mapping[str, DatasetView]], list[Link]]

_STATEMENTS = {
    ("fields", True): "read/upstream_fields",
    ("fields", False): "read/downstream_fields",
    ("datasets", True): "read/upstream_datasets",
    ("datasets", False): "read/downstream_datasets",
}
_FIRST_EXPANSION = 200
_NEAR_EXPANSION = 16


class FieldLink(NamedTuple):
    source: FieldView
    target: FieldView | None
    """None for a key of the whole write."""
    output: DatasetView
    mapping: StoredMapping
    flow: Flow
    direct: bool


class DatasetLink(NamedTuple):
    source: DatasetView
    target: DatasetView
    mapping: StoredMapping


class InForce(NamedTuple):
    fields: list[StoredMapping]
    """Those that give the field edges."""
    inputs: list[StoredMapping]
    """Those that give the dataset edges."""


class Links:
    """The edges at some nodes. For a deep trace, a read also brings those of the nodes that lie beyond."""

    def __init__(
        self,
        session: ReadSession,
        when: When,
        *,
        indirect: bool = True,
        deep: bool = False,
        widest: int = 0,
        prefetch: Callable[[set[DatasetView], bool], None] | None = None,
    ) -> None:
        """`widest`: the most neighbours to read of one node, or 0 for all.

        `prefetch` is told the source datasets of each deep read, and whether it went backward.
        """
        self.session, self.when, self.indirect, self.deep, self._prefetch = session, when, indirect, deep, prefetch
        self._most = _FIRST_EXPANSION if deep else 0
        self._reads, self._widest = 0, widest
        self.cut: set[str] = set()
        """The ids of the nodes that had more neighbours than were read."""

    def of_fields(self, ids: Iterable[str], *, backward: bool) -> Mapping[str, list[FieldLink]]:
        """By the id of a Field node. Backward, a Dataset node has the keys of its whole writes."""

        def near(link: FieldLink) -> Collection[str]:
            return (link.target.node_ids if link.target else link.output.members) if backward else link.source.node_ids

        return self._bounded("fields", list(ids), _field_links, near, backward=backward)

    def of_datasets(self, ids: Iterable[str], *, backward: bool) -> Mapping[str, list[DatasetLink]]:
        def near(link: DatasetLink) -> Collection[str]:
            return (link.target if backward else link.source).members

        return self._bounded("datasets", list(ids), _dataset_links, near, backward=backward)

    def _bounded(
        self, kind: str, ids: list[str], make: _Make[Link], near: Callable[[Link], Collection[str]], *, backward: bool
    ) -> Mapping[str, list[Link]]:
        """A node with too many neighbours gets the edges of the first of them, which are read from the other end."""
        if not self._widest:
            return self._load(kind, ids, make, backward=backward)
        first = self._first_neighbours(kind, ids, backward=backward)
        whole = self._load(kind, [each for each in ids if not first[each]], make, backward=backward)
        wide = [each for each in ids if first[each]]
        self.cut.update(wide)
        others = [other for each in wide for other in first[each]]
        theirs = Links(self.session, self.when)._load(kind, others, make, backward=not backward)
        parts = {each: [it for other in first[each] for it in theirs[other] if each in near(it)] for each in wide}
        return {each: parts[each] if each in parts else whole[each] for each in ids}

    def _first_neighbours(
        self, kind: str, ids: Iterable[str], *, backward: bool, narrow: bool = False
    ) -> Mapping[str, list[str]]:
        """None for a node that has few enough. `narrow`: these are known to have few."""

        def load(missing: list[str]) -> dict[str, list[str]]:
            found: dict[str, list[str]] = {each: [] for each in missing}
            asked, datasets = [] if narrow else missing, kind == "datasets"
            for (wide,) in self.session.read(
                "read/wide_nodes", ids=asked, datasets=datasets, backward=backward, widest=self._widest
            ):
                rows = self.session.read(
                    "read/first_sources" if backward else "read/first_targets",
                    id=wide,
                    datasets=datasets,
                    window=isinstance(self.when, Window),
                    first=self._widest + 1,
                    **bounds(self.when),
                )
                found[wide] = [row[-1] for row in rows] if len(rows) > self._widest else []
            return found

        return self.session.cached(("first neighbours", kind, backward, self.when, self._widest), ids, load)

    def _load(self, kind: str, ids: list[str], make: _Make[Link], *, backward: bool) -> Mapping[str, list[Link]]:
        statement = _STATEMENTS[kind, backward]
        table = (statement, self.when)

        def load(missing: list[str]) -> dict[str, list[Link]]:
            # A trace often meets within a hop or two what is cached, and a large expansion would read that again.
            self._reads += 1
            is_near = self._reads == 1 and self.session.has_cached(table)
            most = self._most and len(missing) + (_NEAR_EXPANSION if is_near else self._most)
            found = _counting(
                self.session, statement, missing, self.when, most=most, indirect=self.indirect, widest=self._widest
            )
            if self._widest:
                self._first_neighbours(kind, found.keys() - missing, backward=backward, narrow=True)
            # Each expansion may bring as much as all before it, so a large trace takes only a few.
            self._most += self._most and len(found)
            ends = (each for edges in found.values() for mapping, row in edges for each in (mapping.output, row[0]))
            views = self.session.datasets(set(ends))
            if self._prefetch and most:
                rows = (row for edges in found.values() for _, row in edges)
                # A trace of direct edges does not go on to the tables that only hold keys.
                self._prefetch(
                    {views[row[0]] for row in rows if kind == "datasets" or self.indirect or row[2]}, backward
                )
            return {node: make(edges, views) for node, edges in found.items()}

        return self.session.cached(table, ids, load)


def _lane(mapping: StoredMapping) -> tuple[str, bool, str, str]:
    return mapping.job, mapping.defined, mapping.renamed_from, mapping.id


def _field_links(edges: list[tuple[StoredMapping, Sequence[Any]]], views: Mapping[str, DatasetView]) -> list[FieldLink]:
    links = []
    for mapping, (dataset, source, target, kinds, descriptions, *rest) in edges:
        view, output = views[dataset], views[mapping.output]
        ends = (view.field(source), output.field(target) if target else None, output, mapping)
        if not all(field.known for field in (ends[0], ends[1]) if field):
            raise GraphChanged
        for route in routes_of(EdgeProperties(tuple(kinds), tuple(descriptions), *rest)):
            flow = Flow(view.members[dataset].name, source, target or "", *route)
            links.append(FieldLink(*ends, flow, is_direct(route.transformations)))
    return sorted(links, key=lambda link: (link.output.name, _lane(link.mapping), link.flow))


def _dataset_links(
    edges: list[tuple[StoredMapping, Sequence[Any]]], views: Mapping[str, DatasetView]
) -> list[DatasetLink]:
    links = {DatasetLink(views[source], views[mapping.output], mapping) for mapping, (source,) in edges}
    return sorted(links, key=lambda link: (link.target.name, _lane(link.mapping), link.source.name))


def writes(
    session: ReadSession, views: Iterable[DatasetView], when: When, *, backward: bool = True
) -> Mapping[DatasetView, InForce]:
    """The mappings that write each dataset, or else those that read it."""
    statement = "read/writes_into" if backward else "read/writes_from"

    def load(missing: list[DatasetView]) -> dict[DatasetView, InForce]:
        found = _counting(session, statement, [member for view in missing for member in view.members], when)

        def giving(view: DatasetView, part: str) -> list[StoredMapping]:
            return sorted({it for member in view.members for it, row in found[member] if row[0] == part}, key=_lane)

        return {view: InForce(giving(view, Flag.FIELDS), giving(view, Flag.INPUTS)) for view in missing}

    return session.cached((statement, when), views, load)


def references(session: ReadSession, views: Collection[DatasetView]) -> dict[DatasetView, dict[FieldView, set[str]]]:
    """By field, the ids of the mappings whose SQL has ever named it without a flow from it."""
    owners = {member: view for view in views for member in view.members}
    found: dict[DatasetView, dict[FieldView, set[str]]] = {view: {} for view in views}
    for member, name, mapping_id in session.read("read/references", ids=list(owners)):
        found[owners[member]].setdefault(owners[member].field(name), set()).add(mapping_id)
    return found


def has_any(session: ReadSession, kind: str) -> bool:
    """Whether any mapping is a `rename`, `approximate` or `writable`, or any dataset was `emptied`."""
    return kind in session.once("kinds present", lambda: {row[0] for row in session.read("read/kinds_present")})


def _counting(session: ReadSession, statement: str, ids: list[str], when: When, **parameters: Any) -> _Found:
    """The statement gives a node with a list of its edges, or with one. Each is a mapping, `inForce`, and more."""
    edges: dict[str, list[Sequence[Any]]] = {}
    for _ in until_visible():
        edges = {each: [] for each in ids}
        for node, *row in session.read(
            statement, ids=ids, window=isinstance(when, Window), **bounds(when), **parameters
        ):
            edges.setdefault(node, []).extend(row[0] if len(row) == 1 else [row])
        named = {edge[0] for found in edges.values() for edge in found}
        mappings = session.find_mappings(named)
        if all(each in mappings for each in named):  # Otherwise a write has come between the two reads.
            break
    session.count(sum(map(len, edges.values())))
    if not isinstance(when, Window):
        return {node: [(mappings[edge[0]], edge[2:]) for edge in found] for node, found in edges.items()}
    ran = _ran_in(session, [mappings[each] for each in named if not mappings[each].defined], when)

    def counts(mapping: StoredMapping, in_force: bool) -> bool:
        return when.start < when.end and (in_force if mapping.defined else ran[mapping])

    def distinct(found: list[Sequence[Any]]) -> Iterable[Sequence[Any]]:
        """An edge of several intervals comes twice if only some of them touch the window."""
        return {repr((it[0], it[2:])): it for it in found if counts(mappings[it[0]], it[1])}.values()

    return {node: [(mappings[edge[0]], edge[2:]) for edge in distinct(found)] for node, found in edges.items()}


def _ran_in(session: ReadSession, mappings: list[StoredMapping], window: Window) -> Mapping[StoredMapping, bool]:
    """Most are settled by their summary, and the rest by one index seek each."""

    def load(missing: list[StoredMapping]) -> dict[StoredMapping, bool]:
        known = {each: each.runs.overlap(window) for each in missing}
        rows = [
            {"id": each.id, "after": window.start, "before": window.end, "horizon": window.end + each.runs.longest}
            for each, overlaps in known.items()
            if overlaps is None
        ]
        found = {row[0] for row in session.read("read/overlapping", rows=rows)}
        return {each: overlaps or each.id in found for each, overlaps in known.items()}

    return session.cached(("ran in", window), mappings, load)
