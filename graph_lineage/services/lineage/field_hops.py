"""One hop of field lineage at one time: the stored edges, with the rules for nesting, keys and renames."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from graph_lineage.graph.read_lineage import FieldLink, Links, has_any
from graph_lineage.graph.read_staging import ever_fed
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import IDENTITY, Flow
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import When
from graph_lineage.services.lineage.guesses import guessed_hops
from graph_lineage.services.lineage.nesting import Family, family, narrowed
from graph_lineage.services.lineage.nodes import Hop
from graph_lineage.services.lineage.renames import heirs, inheritances, inherited_field, renames_of, reused_after

_RENAMED = (IDENTITY._replace(description="the dataset was renamed"),)
_Frontier = dict[DatasetView, list[Family]]


class FieldHops:
    def __init__(
        self, session: ReadSession, links: Links, asked: When, *, guess: bool = False, inherited: bool = False
    ) -> None:
        """`asked`: the question's time. That of the links may be earlier: with `inherited`, it is a rename's."""
        self._session, self._links, self._asked, self._inherited = session, links, asked, inherited
        self._when, self._indirect, self._guess = links.when, links.indirect, guess
        self._written: dict[StoredMapping, dict[FieldView, None]] = {}

    def step(self, fields: Iterable[FieldView], backward: bool) -> Iterator[Hop]:
        if not self._guess:
            return self._stated(fields, backward)
        fields = list(fields)
        stated = list(self._stated(fields, backward))
        return chain(stated, guessed_hops(self._session, fields, self._when, stated, backward=backward))

    def _stated(self, fields: Iterable[FieldView], backward: bool) -> Iterator[Hop]:
        frontier = _Frontier()
        for field in fields:
            frontier.setdefault(field.dataset, []).append(family(field))
        ids = [node for families in frontier.values() for each in families for it in each[1] for node in it.node_ids]
        ids += (member for view in frontier for member in view.members if backward)
        links = self._links.of_fields(ids, backward=backward)
        renames = renames_of(self._session, frontier, self._when, backward=backward)
        for view, families in frontier.items():
            yield from self._into(view, families, links) if backward else self._out_of(families, links)
            for rename in renames.get(view, ()):
                yield from self._across(rename, [each[0] for each in families], backward=backward)
        if not (backward or self._inherited) and has_any(self._session, "rename"):
            yield from self._into_heirs(frontier)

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
        if not reused_after(self._session, old, rename, self._when, self._asked):
            for field in self._known_in(old, fields) if backward else fields:
                far = (old if backward else new).field(field.name)
                yield Hop(field, far, rename, Flow(old.name, field.name, field.name, _RENAMED))
        elif backward and not self._inherited:
            for earlier, then, restated in inheritances(self._session, rename, self._when, self._asked):
                earlier_hops = self._as_of(then)
                for field in self._known_in(earlier, [it for it in fields if it.name.casefold() not in restated]):
                    hops = earlier_hops.step([earlier.field(field.name)], True)
                    yield from (hop._replace(near=field) for hop in hops)

    def _known_in(self, old: DatasetView, fields: list[FieldView]) -> list[FieldView]:
        return [it for it in fields if not old.catalog.names or inherited_field(self._session, old, it.name)]

    def _into_heirs(self, frontier: _Frontier) -> Iterator[Hop]:
        """What flowed into a name before it was renamed away and used again."""
        fed = ever_fed(self._session, frontier)
        for view, families in frontier.items():
            for old in sorted((each for each in fed[view] if each.renamed), key=lambda each: each.name):
                for new, (_, then, stated) in heirs(self._session, old, self._when, self._asked):
                    for hop in self._as_of(then).step((each[0] for each in families), False):
                        if hop.far.dataset is old and hop.far.name.casefold() not in stated:
                            yield hop._replace(far=new.field(hop.far.name))

    def _as_of(self, instant: When) -> "FieldHops":
        links = Links(self._session, instant, indirect=self._indirect)
        return FieldHops(self._session, links, self._asked, guess=self._guess, inherited=True)
