"""Pages of a list, and the opaque cursors between them."""

import base64
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import orjson

from graph_lineage.model.errors import BadInput

Item = TypeVar("Item")
Position = tuple[str | int, ...]

LARGEST_PAGE = 10_000


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    items: list[Item]
    next: str | None = None


def check_page_size(first: int) -> int:
    if not 0 <= first <= LARGEST_PAGE:
        raise BadInput(f"first must be from 0 to {LARGEST_PAGE}")
    return first


def write_cursor(*parts: str | int) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(parts)).decode()


def read_cursor(cursor: str | None, *start: str | int) -> list[Any]:
    """The cursor's parts, which must be of the same types as `start`, or `start` when there is none."""
    if not cursor:
        return list(start)
    try:
        parts = orjson.loads(base64.urlsafe_b64decode(cursor))
    except ValueError:
        parts = None
    if not isinstance(parts, list) or [type(each) for each in parts] != [type(each) for each in start]:
        raise BadInput("after is not a cursor from this list; pass the `next` of the page before")
    return parts


def page_of(
    ordered: Sequence[Item], position: Callable[[Item], Position], first: int, after: str | None, like: Position
) -> Page[Item]:
    """Of items that are sorted by `position`. `like` has the types of a position's parts."""
    start = bisect_right(ordered, tuple(read_cursor(after, *like)), key=position) if after else 0
    items = list(ordered[start : start + check_page_size(first)])
    return Page(items, write_cursor(*position(items[-1])) if items and start + first < len(ordered) else None)
