"""An arrival as the properties of a `Run` or a `GrantEvent`."""

from typing import Any

from graph_lineage.graph.datetimes import from_text, to_text
from graph_lineage.model.arrivals import Arrival

NAMES = ("late", "receivedAt", "sender", "eventId")


def arrival_row(arrival: Arrival | None) -> dict[str, Any]:
    if not arrival:
        return dict.fromkeys(NAMES)
    values = (arrival.late, to_text(arrival.received), arrival.sender or None, arrival.event)
    return dict(zip(NAMES, values, strict=True))


def arrival_from(late: bool, received: str, sender: str | None, event: str) -> Arrival:
    return Arrival(late, from_text(received), sender or "", event)
