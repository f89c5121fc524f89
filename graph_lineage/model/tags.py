"""Tags on datasets, fields and jobs."""

from collections.abc import Iterable
from typing import NamedTuple

import orjson

TAG = "tag"
PROPERTY = "property"
"""The two kinds of note that people put on a field."""

ANNOTATED = "USER"
"""The source of a tag that a person put on a field."""


class Tag(NamedTuple):
    key: str
    value: str = ""
    source: str = ""
    field: str = ""

    @property
    def label(self) -> str:
        return f"{self.key}={self.value}" if self.value else self.key


def encode_tags(tags: Iterable[Tag]) -> bytes:
    return orjson.dumps([tag._asdict() for tag in sorted(set(tags))])


def decode_tags(content: bytes) -> list[Tag]:
    return [Tag(**tag) for tag in orjson.loads(content)]
