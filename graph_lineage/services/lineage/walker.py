"""One hop of lineage from a whole frontier: the stored edges, with the rules for virtual tables and staging tables."""

from collections.abc import Iterable, Iterator
from enum import Enum
from functools import partial
from typing import Any

from graph_lineage.graph.read_lineage import Links, has_any, writes
from graph_lineage.graph.read_staging import ever_fed, has_staging, last_emptied, layers
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import is_copy
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import At, When
from graph_lineage.services.lineage.field_hops import FieldHops
from graph_lineage.services.lineage.nodes import AnyHop, DatasetHop, Step, Version, is_past
from graph_lineage.services.lineage.nodes import Hop as Hop
from graph_lineage.services.lineage.staging import Staging
from graph_lineage.services.lineage.virtual_tables import WritesThrough, stacked


class Direction(Enum):
    BACKWARD = "BACKWARD"
    FORWARD = "FORWARD"
    BOTH = "BOTH"


def _prefetch(session: ReadSession, when: When, views: set[DatasetView], backward: bool) -> None:
    """Links come several hops at once. Without this, the rules would still take a read for each hop."""
    if has_any(session, "writable"):
        layers(session, views)
    if backward and has_staging(when, session):
        last_emptied(session, views)
    elif not backward and (has_staging(when, session) or has_any(session, "rename")):
        ever_fed(session, views)


class _Rules:
    """A hop's ends may be versions, which `nodes.plain` turns into what an answer shows."""

    def __init__(
        self, session: ReadSession, when: When, *, indirect: bool = True, deep: bool = False, widest: int = 0
    ) -> None:
        """`deep`: more steps are likely to follow. `widest`: the most neighbours to read of one node, or 0 for all."""
        self.session, self.when = session, when
        prefetch = partial(_prefetch, session, when)
        self.links = Links(session, when, indirect=indirect, deep=deep, widest=widest, prefetch=prefetch)
        self._steps: dict[When, Step] = {}
        self._staging: Staging | None = None
        if has_staging(when, session):
            self._staging = Staging(session, when.instant, lambda instant: self._step_at(At(instant)))
        self._step: Step = self._staging.step if self._staging else self._step_at(when)

    def _step_at(self, when: When) -> Step:
        if when not in self._steps:
            links = self.links if when == self.when else Links(self.session, when, indirect=self.links.indirect)
            self._steps[when] = WritesThrough(
                self.session, when, self._stored(links), partial(self._copies, links)
            ).step
        return self._steps[when]

    def _stored(self, links: Links) -> Step:
        raise NotImplementedError

    @staticmethod
    def _copies(links: Links, hop: AnyHop) -> bool:
        raise NotImplementedError


class Walker(_Rules):
    def __init__(
        self,
        session: ReadSession,
        when: When,
        *,
        indirect: bool = True,
        deep: bool = False,
        widest: int = 0,
        guess: bool = False,
    ) -> None:
        """`guess`: also cross writes without column lineage, to the fields of the same name."""
        self.guess = guess
        self.taken: list[Hop] = []
        """Every hop that it has given."""
        self._frontiers: dict[Direction, list[FieldView]] = {}
        super().__init__(session, when, indirect=indirect, deep=deep, widest=widest)

    def step(self, fields: Iterable[FieldView], direction: Direction) -> Iterator[Hop]:
        frontier, take = list(fields), self.taken.append
        self._frontiers.setdefault(direction, []).extend(frontier)
        for hop in self._step(frontier, direction is Direction.BACKWARD):
            take(hop)
            yield hop

    def visited(self, direction: Direction) -> list[FieldView]:
        """The fields that it has looked beyond. Some may be versions."""
        passed: list[Any] = self._staging.passed() if self._staging and direction is Direction.FORWARD else []
        return [*self._frontiers.get(direction, ()), *passed]

    def approximate(self) -> list[StoredMapping]:
        """The writes met on the way whose producer said that it left edges out."""
        visited: dict[tuple[When, bool], dict[DatasetView, None]] = {}
        for direction, fields in self._frontiers.items() if has_any(self.session, "approximate") else ():
            backward = direction is Direction.BACKWARD
            for field in fields:
                if isinstance(field, Version) and field.past:  # In both directions the way leads over writes into it.
                    visited.setdefault((At(field.instant), True), {})[field.dataset] = None
                if not (backward and is_past(field)):
                    visited.setdefault((self.when, backward), {})[field.dataset] = None
        met: list[StoredMapping] = []
        for (when, backward), views in visited.items():
            over = stacked(self.session, views if backward else (), over=True)
            named = [*views, *(each for virtual in over.values() for each in virtual)]
            found = writes(self.session, named, when, backward=backward)
            met += (mapping for view in named for mapping in (*found[view].fields, *found[view].inputs))
        return [each for each in dict.fromkeys(met) if each.approximate]

    def _stored(self, links: Links) -> Step:
        return FieldHops(self.session, links, self.when, guess=self.guess).step

    @staticmethod
    def _copies(links: Links, hop: Hop) -> bool:
        return bool(hop.flow.target) and is_copy(hop.flow.transformations)


class DatasetWalker(_Rules):
    def step(self, views: Iterable[DatasetView], direction: Direction) -> Iterator[DatasetHop]:
        yield from self._step(list(views), direction is Direction.BACKWARD)

    def _stored(self, links: Links) -> Step:
        def step(frontier: list[DatasetView], backward: bool) -> Iterator[DatasetHop]:
            found = links.of_datasets((member for view in frontier for member in view.members), backward=backward)
            return (
                DatasetHop(view, link.source if backward else link.target, link.mapping)
                for view in frontier
                for link in dict.fromkeys(link for member in view.members for link in found[member])
            )

        return step

    @staticmethod
    def _copies(links: Links, hop: DatasetHop) -> bool:
        """Whether the virtual table has a column of the other, and does not merely look something up there."""
        virtual, source = (hop.near, hop.far) if hop.mapping.output in hop.near.members else (hop.far, hop.near)
        nodes = [node for name in hop.mapping.targets for node in virtual.field(name).node_ids]
        found = Links(links.session, links.when).of_fields(nodes, backward=True)
        return any(
            link.mapping is hop.mapping and link.source.dataset is source and is_copy(link.flow.transformations)
            for node in nodes
            for link in found[node]
        )
