"""Ways to combine facts that give the same result in any order and with any repeats."""

from collections.abc import Iterable
from typing import Any

import orjson

Claims = dict[str, list[Any]]
"""By name, the weight of the winning claim and its value."""

DEFINED = 1 << 62
"""Added to a stamp, makes a definition's claim outweigh that of any run."""


def claim(claims: Claims, name: str, weight: int, value: Any) -> None:
    held = claims.get(name)
    if held is None or weight > held[0] or (weight == held[0] and orjson.dumps(value) > orjson.dumps(held[1])):
        claims[name] = [weight, value]


def claimed(claims: Claims, name: str) -> Any:
    held = claims.get(name)
    return None if held is None else held[1]


def union(names: list[str], more: Iterable[str]) -> list[str]:
    return sorted({*names, *more}) if more else names
