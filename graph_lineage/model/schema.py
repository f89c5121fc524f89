"""A dataset's columns, flattened to paths."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import orjson

_NESTING_TYPES = ("struct", "record", "row", "object", "array", "list", "map", "variant", "json", "super")


class Column(NamedTuple):
    path: str
    type: str = ""
    description: str = ""
    parent: str = ""
    dataset: str = ""
    """Set where a partial schema added it under another of the dataset's names: the id of that name."""


def prefixes(path: str) -> Iterator[str]:
    """The paths that could be parents of this one, nearest first."""
    if "." in path or "[" in path:
        for end in range(min(len(path) - 1, 1000), 0, -1):
            if path[end] in ".[":
                yield path[:end]


@dataclass(frozen=True, slots=True)
class Schema:
    columns: tuple[Column, ...] = ()

    @property
    def top_level(self) -> tuple[str, ...]:
        return tuple(column.path for column in self.columns if not column.parent)

    @property
    def nested(self) -> tuple[str, ...]:
        return tuple(column.path for column in self.columns if column.parent)

    @property
    def typed(self) -> bool:
        return bool(self.columns) and all(column.type for column in self.columns)

    @property
    def flat(self) -> tuple[str, ...]:
        """Names that only look nested: `a.b` beside a plain column `a`."""
        plain = {
            column.path
            for column in self.columns
            if column.type and not column.type.lower().startswith(_NESTING_TYPES) and not column.type.endswith("]")
        }
        return tuple(path for path in self.top_level if any(prefix in plain for prefix in prefixes(path)))

    def missing_from(self, other: "Schema") -> tuple[Column, ...]:
        listed = {column.path.casefold() for column in other.columns}
        return tuple(column for column in self.columns if column.path.casefold() not in listed)

    def encode(self) -> bytes:
        return orjson.dumps([{name: text for name, text in each._asdict().items() if text} for each in self.columns])

    @classmethod
    def decode(cls, content: bytes) -> "Schema":
        return cls(tuple(Column(**column) for column in orjson.loads(content)))
