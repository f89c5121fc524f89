"""An admin's word that some events are to count as never sent."""

from msgspec import Struct


class Retraction(Struct, frozen=True):
    id: str
    """That of the event that carries it."""
    instant: int
    by: str
    reason: str
    events: frozenset[str]
    """Their ids, which are digests and so the same in every journal."""
