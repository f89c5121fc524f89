"""One hop of field lineage from a whole frontier: the stored edges, with the rules for nesting, keys and renames."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from graph_lineage.graph.read_lineage import FieldLink, Links, has_any, writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import IDENTITY, Flow
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import ALL_TIME, When
from graph_lineage.services.lineage.nesting import Family, family, narrowed
from graph_lineage.services.lineage.renames import heirs, inheritances, inherited_field, renames_of, reused_after

_RENAMED = (IDENTITY._replace(description="the dataset was renamed"),)


class Direction(Enum):
    BACKWARD = "BACKWARD"
    FORWARD = "FORWARD"
    BOTH = "BOTH"


class Hop(NamedTuple):
    near: FieldView
    far: FieldView
    mapping: StoredMapping
    flow: Flow


_Frontier = dict[DatasetView, list[Family]]


class Walker:
    def __init__(
        self, session: ReadSession, when: When, *, indirect: bool = True, deep: bool = False, asked: When | None = None
    ) -> None:
        """`deep`: more steps are likely to follow. `asked`: the question's time, where `when` is that of a rename."""
        self._asked = asked
        self._session, self._when, self._indirect = session, when, indirect
        self._links = Links(session, when, indirect=indirect, deep=deep)
        self._ever = Links(session, ALL_TIME, deep=deep)
        self._visited: dict[bool, dict[DatasetView, None]] = {True: {}, False: {}}
        self._written: dict[StoredMapping, dict[FieldView, None]] = {}

    def step(self, fields: Iterable[FieldView], direction: Direction) -> Iterator[Hop]:
        backward, frontier = direction is Direction.BACKWARD, _Frontier()
        for field in fields:
            frontier.setdefault(field.dataset, []).append(family(field))
        self._visited[backward].update(dict.fromkeys(frontier))
        ids = [node for families in frontier.values() for each in families for it in each[1] for node in it.node_ids]
        ids += (member for view in frontier for member in view.members if backward)
        links = self._links.of_fields(ids, backward=backward)
        renames = renames_of(self._session, frontier, self._when, backward=backward)
        for view, families in frontier.items():
            yield from self._into(view, families, links) if backward else self._out_of(families, links)
            for rename in renames.get(view, ()):
                yield from self._across(rename, [each[0] for each in families], backward=backward)
        if not (backward or self._asked) and has_any(self._session, "rename"):
            yield from self._into_heirs(frontier)

    def approximate(self) -> list[StoredMapping]:
        """The writes met on the way whose producer said that it left edges out."""
        met = (
            mapping
            for backward, views in (self._visited.items() if has_any(self._session, "approximate") else ())
            for found in [writes(self._session, views, self._when, backward=backward)]
            for view in views
            for mapping in (*found[view].fields, *found[view].inputs)
        )
        return [each for each in dict.fromkeys(met) if each.approximate]

    def _followed(self, links: Mapping[str, list[FieldLink]], nodes: Iterable[str]) -> list[FieldLink]:
        return [link for node in nodes for link in links[node] if self._indirect or link.direct]

    def _into(self, view: DatasetView, families: list[Family], links: Mapping[str, list[FieldLink]]) -> Iterator[Hop]:
        keys = self._followed(links, view.members)
        for field, members, parents in families:
            for named in members:
                for source, _, _, mapping, flow, _ in self._followed(links, named.node_ids):
                    yield Hop(
                        field, narrowed(source, flow, field, named) if named in parents else source, mapping, flow
                    )
            for key in keys:
                if not self._fields_written(key).keys().isdisjoint(members):
                    yield Hop(field, key.source, key.mapping, key.flow)

    def _out_of(self, families: list[Family], links: Mapping[str, list[FieldLink]]) -> Iterator[Hop]:
        for field, members, parents in families:
            for named in members:
                for link in self._followed(links, named.node_ids):
                    _, target, _, mapping, flow, _ = link
                    if target is None:
                        yield from (Hop(field, far, mapping, flow) for far in self._fields_written(link))
                    else:
                        yield Hop(
                            field, narrowed(target, flow, field, named) if named in parents else target, mapping, flow
                        )

    def _fields_written(self, key: FieldLink) -> dict[FieldView, None]:
        """The fields that a key of the whole write bears on: those named in its lineage or its schema."""
        if key.mapping not in self._written:
            self._written[key.mapping] = dict.fromkeys(
                map(key.output.field, (*key.mapping.columns, *key.mapping.targets))
            )
        return self._written[key.mapping]

    def _across(self, rename: StoredMapping, fields: list[FieldView], *, backward: bool) -> Iterator[Hop]:
        """Each field of the old name continues in the new, unless the rename states lineage of its own for it."""
        views = self._session.datasets((rename.renamed_from, rename.output))
        old, new, stated = (
            views[rename.renamed_from],
            views[rename.output],
            {each.casefold() for each in rename.targets},
        )
        if old is new:
            return
        fields = [field for field in fields if field.name.casefold() not in stated]
        if not reused_after(self._session, old, rename, self._when, self._asked or self._when):
            for field in self._known_in(old, fields) if backward else fields:
                far = (old if backward else new).field(field.name)
                yield Hop(field, far, rename, Flow(old.name, field.name, field.name, _RENAMED))
        elif backward and not self._asked:
            for earlier, then, restated in inheritances(self._session, rename, self._when):
                walker = self._as_of(then)
                for field in self._known_in(earlier, [it for it in fields if it.name.casefold() not in restated]):
                    hops = walker.step([earlier.field(field.name)], Direction.BACKWARD)
                    yield from (hop._replace(near=field) for hop in hops)

    def _known_in(self, old: DatasetView, fields: list[FieldView]) -> list[FieldView]:
        return [it for it in fields if not old.catalog.names or inherited_field(self._session, old, it.name)]

    def _into_heirs(self, frontier: _Frontier) -> Iterator[Hop]:
        """What flowed into a name before it was renamed away and used again."""
        fed = self._ever.of_datasets((member for view in frontier for member in view.members), backward=False)
        for view, families in frontier.items():
            for old in dict.fromkeys(link.target for member in view.members for link in fed[member]):
                for new, (_, then, stated) in heirs(self._session, old, self._when):
                    for hop in self._as_of(then).step((each[0] for each in families), Direction.FORWARD):
                        if hop.far.dataset is old and hop.far.name.casefold() not in stated:
                            yield hop._replace(far=new.field(hop.far.name))

    def _as_of(self, instant: When) -> "Walker":
        return Walker(self._session, instant, indirect=self._indirect, asked=self._when)
