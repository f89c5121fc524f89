"""Where a value comes from, and how the steps on its way combine."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from graph_lineage.model.aggregates import hides_values
from graph_lineage.model.lineage import Flow, Reference, Transformation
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
    members: tuple[str, ...] = ()
    """What the schema has below the field, such as `.address`, `.address.city` and `[].sku`."""
    slot: tuple[tuple[int, str], ...] = ()
    """Where it lies in structs that the query builds: the position and name in each, outermost first."""


Origins = frozenset[Origin]
NOTHING: Origins = frozenset()
NO_DATASET = DatasetName("", "")


def unknown(reason: str) -> Origins:
    """Stands for sources that cannot be told. It travels as they would, so that the output can say what it lacks."""
    return frozenset({Origin(NO_DATASET, reason)})


def gaps(origins: Iterable[Origin]) -> list[str]:
    """The reasons of the unknown ones."""
    return sorted({origin.field for origin in origins if origin.dataset == NO_DATASET and origin.field})


def stored_columns(origins: Iterable[Origin]) -> set[Reference]:
    return {Reference(origin.dataset, origin.field) for origin in origins if origin.dataset != NO_DATASET}


class Step(NamedTuple):
    """What happens to a value on a stretch of its way."""

    use: Use = Use.IDENTITY
    masked: bool = False
    aggregate: str = ""
    keeps_members: bool = False
    """Whether a struct comes out with its members, though not as a plain copy."""

    def after(self, earlier: "Step") -> "Step":
        use = max(self.use, earlier.use) if self.use.direct else self.use
        # What one aggregate has hidden, no other brings back.
        hidden_here = self.aggregate and hides_values(self.aggregate) and not hides_values(earlier.aggregate)
        aggregate = self.aggregate if hidden_here else earlier.aggregate or self.aggregate
        keeps = (self.keeps_members or not self.use) and (earlier.keeps_members or not earlier.use)
        return Step(use, self.masked or earlier.masked, aggregate if use.direct else "", keeps)


def through(origins: Origins, step: Step | Use) -> Origins:
    """The same origins, after one more step."""
    step = Step(step) if isinstance(step, Use) else step
    if step.use is Use.IDENTITY:
        return origins
    return frozenset(_moved(origin, step) for origin in origins)


@lru_cache(maxsize=4096)  # A wide value passes through many steps alike.
def _moved(origin: Origin, step: Step) -> Origin:
    use, masked, aggregate, _ = step.after(Step(origin.use, origin.masked, origin.aggregate))
    members, slot = (origin.members, origin.slot) if step.keeps_members else ((), ())
    return Origin(origin.dataset, origin.field, use, masked, aggregate, members, slot)


def together(groups: Iterable[Origins]) -> Origins:
    return NOTHING.union(*groups)


def flows(origins: Origins, target: str) -> Iterator[Flow]:
    by_source: dict[tuple[DatasetName, str], list[Origin]] = defaultdict(list)
    for origin in sorted(origins):
        if origin.dataset != NO_DATASET:
            use = max(origin.use, Use.TRANSFORMATION) if origin.slot else origin.use
            by_source[origin.dataset, origin.field].append(origin._replace(use=use))
    for (dataset, field), routes in by_source.items():
        # One route that leaves the value readable is enough to expose it.
        masked = all(route.masked for route in [route for route in routes if route.use.direct] or routes)
        ways = sorted({(route.use, route.aggregate) for route in routes})
        steps = (Transformation("DIRECT" if use.direct else "INDIRECT", use.name, name, masked) for use, name in ways)
        yield Flow(dataset, field, target, tuple(steps))
