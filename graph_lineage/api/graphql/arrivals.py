"""When an event arrived, and who sent it."""

from __future__ import annotations

from datetime import datetime

import strawberry

from graph_lineage.api.graphql.resolving import described
from graph_lineage.model import arrivals
from graph_lineage.model.time import to_datetime


@strawberry.type(description="What the server recorded of an event. Its producer cannot choose any of this.")
class Arrival:
    received_at: datetime = described("When it first reached a journal.")
    sender: str | None = described("The name of the key that sent it, or `kafka:` and a topic. Null if there was none.")
    late: bool = described("Whether it arrived more than an hour after the time that it claims.")
    event_id: str = described("The start of the event's id, which is enough for `graph-lineage events` and `retract`.")

    @staticmethod
    def of(arrival: arrivals.Arrival) -> Arrival:
        late, received, sender, event = arrival
        return Arrival(received_at=to_datetime(received), sender=sender or None, late=late, event_id=event)


@strawberry.type(description="An event that changed a dataset's grants or who may state them, or tied with another.")
class GrantEvent:
    time: datetime = described("The time that it claims.")
    roles: list[str] = described("The roles to which it gave a grant, whether or not that came to hold.")
    arrival: Arrival = described("When it arrived, and who sent it.")

    @staticmethod
    def of(event: arrivals.GrantEvent) -> GrantEvent:
        return GrantEvent(time=to_datetime(event.instant), roles=list(event.roles), arrival=Arrival.of(event.arrival))
