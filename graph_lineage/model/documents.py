"""JSON that is stored once, under its hash, however many events repeat it."""

from typing import NamedTuple

from graph_lineage.model.names import content_id


def trimmed(content: bytes) -> bytes:
    """A copy to keep. orjson and zstandard leave their output in a buffer that may be ten times as large."""
    return bytes(memoryview(content))


class Document(NamedTuple):
    id: str
    content: bytes
    """Empty in the facts of a repeat, which can `recall` it."""

    @classmethod
    def of(cls, content: bytes) -> "Document":
        return cls(content_id(content), trimmed(content))
