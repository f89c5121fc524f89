"""An edge's transformations, as the properties of a FLOWS_TO or an AFFECTS, and back."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import orjson

from graph_lineage.model.lineage import Transformation, is_direct, is_masking
from graph_lineage.model.operations import INDIRECT_SUBTYPES


class Route(NamedTuple):
    """One way in which a source bears on a target. A producer may list the same pair more than once."""

    transformations: tuple[Transformation, ...]
    approximate: bool
    inferred: bool


class EdgeProperties(NamedTuple):
    kinds: tuple[str, ...]
    descriptions: tuple[str, ...]
    """One for each kind, or none at all."""
    masking: bool
    approximate: bool
    inferred: bool
    routes: str | None = None
    """JSON, only where the other properties do not tell the whole."""


@lru_cache(maxsize=1024)
def properties_of(routes: tuple[Route, ...]) -> EdgeProperties:
    steps = tuple(dict.fromkeys(step for route in routes for step in route.transformations))
    properties = EdgeProperties(
        tuple(step.subtype or step.type for step in steps),
        tuple(step.description for step in steps) if any(step.description for step in steps) else (),
        is_masking(steps),
        any(route.approximate for route in routes),
        all(route.inferred for route in routes),
    )
    if routes_of(properties) == routes:
        return properties
    whole = [it._asdict() | {"transformations": [step._asdict() for step in it.transformations]} for it in routes]
    return properties._replace(routes=orjson.dumps(whole).decode())


@lru_cache(maxsize=1024)
def routes_of(edge: EdgeProperties) -> tuple[Route, ...]:
    if edge.routes:
        return tuple(
            Route(
                tuple(Transformation(**step) for step in each["transformations"]), each["approximate"], each["inferred"]
            )
            for each in orjson.loads(edge.routes)
        )
    descriptions = edge.descriptions or ("",) * len(edge.kinds)
    steps = (_step(kind, text, edge.masking) for kind, text in zip(edge.kinds, descriptions, strict=False))
    return (Route(tuple(steps), edge.approximate, edge.inferred),)


def any_direct(routes: Sequence[Route]) -> bool:
    return any(is_direct(route.transformations) for route in routes)


def _step(kind: str, description: str, masking: bool) -> Transformation:
    if kind in ("DIRECT", "INDIRECT"):
        return Transformation(kind, "", description, masking)
    return Transformation("INDIRECT" if kind in INDIRECT_SUBTYPES else "DIRECT", kind, description, masking)
