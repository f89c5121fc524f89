"""The member in which `export-events --with-arrivals` gives an event's arrival. It is no part of the event."""

from typing import Any

import orjson

from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import format_instant, parse_instant
from graph_lineage.util.lenient import members

MEMBER = "graphLineage_arrival"
_LONGEST_SENDER = 500


def with_arrival(body: bytes, received: int, sender: str) -> bytes:
    added = orjson.dumps({MEMBER: {"receivedAt": format_instant(received), "sender": sender or None}})
    return body[:-1] + b"," + added[1:]


def read_arrival(member: Any) -> tuple[int, str]:
    received, sender = members(member).get("receivedAt"), members(member).get("sender") or ""
    if not (isinstance(received, str) and isinstance(sender, str) and len(sender) <= _LONGEST_SENDER):
        raise BadInput(f"{MEMBER} needs a time in receivedAt, and a short name or null in sender")
    return parse_instant(received), sender
