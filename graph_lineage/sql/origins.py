"""Where a value comes from, and how the steps on its way combine."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from graph_lineage.model.aggregates import HIDING
from graph_lineage.model.lineage import Flow, Transformation
from graph_lineage.model.names import DatasetName


class Use(IntEnum):
    """OpenLineage's transformation subtypes. The first three carry the value; the rest only influence it."""

    IDENTITY = 0
    TRANSFORMATION = 1
    AGGREGATION = 2
    JOIN = 3
    FILTER = 4
    GROUP_BY = 5
    SORT = 6
    WINDOW = 7
    CONDITIONAL = 8

    @property
    def direct(self) -> bool:
        return self <= Use.AGGREGATION


class Origin(NamedTuple):
    dataset: DatasetName
    field: str
    use: Use = Use.IDENTITY
    masked: bool = False
    aggregate: str = ""
    """With `Use.AGGREGATION`, the function's name."""


Origins = frozenset[Origin]
NOTHING: Origins = frozenset()


class Step(NamedTuple):
    """What happens to a value on a stretch of its way."""

    use: Use = Use.IDENTITY
    masked: bool = False
    aggregate: str = ""

    def after(self, earlier: "Step | Origin") -> "Step":
        use = max(self.use, earlier.use) if self.use.direct else self.use
        # What one aggregate has hidden, no other brings back.
        hidden_here = self.aggregate in HIDING and earlier.aggregate not in HIDING
        aggregate = self.aggregate if hidden_here else earlier.aggregate or self.aggregate
        return Step(use, self.masked or earlier.masked, aggregate if use.direct else "")


def through(origins: Origins, step: Step | Use) -> Origins:
    """The same origins, after one more step."""
    step = Step(step) if isinstance(step, Use) else step
    if step == Step():
        return origins
    return frozenset(Origin(origin.dataset, origin.field, *step.after(origin)) for origin in origins)


def together(groups: Iterable[Origins]) -> Origins:
    return NOTHING.union(*groups)


def member(origins: Origins, path: str) -> Origins:
    """A member of a struct: a nested field where the struct is a plain copy, and otherwise a part of its value."""
    if not path:
        return origins
    return frozenset(
        origin._replace(field=f"{origin.field}.{path}") if origin.use is Use.IDENTITY else origin for origin in origins
    )


def flows(origins: Origins, target: str) -> Iterator[Flow]:
    by_source: dict[tuple[DatasetName, str], list[Origin]] = defaultdict(list)
    for origin in sorted(origins):
        by_source[origin.dataset, origin.field].append(origin)
    for (dataset, field), routes in by_source.items():
        # One route that leaves the value readable is enough to expose it.
        masked = all(route.masked for route in [route for route in routes if route.use.direct] or routes)
        ways = sorted({(route.use, route.aggregate) for route in routes})
        steps = (Transformation("DIRECT" if use.direct else "INDIRECT", use.name, name, masked) for use, name in ways)
        yield Flow(dataset, field, target, tuple(steps))
