"""Who stated a dataset's grants, and when that arrived."""

from bisect import bisect_right

from graph_lineage.graph.read_grant_events import load_grant_events
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.arrivals import Arrival, GrantEvent
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import Window


def grant_events(session: ReadSession, view: DatasetView, window: Window) -> list[GrantEvent]:
    return [each for each in load_grant_events(session, [view])[view] if window.start <= each.instant < window.end]


def last_grant_event(session: ReadSession, view: DatasetView, instant: int) -> GrantEvent | None:
    events = load_grant_events(session, [view])[view]
    place = bisect_right(events, instant, key=lambda each: each.instant)
    return events[place - 1] if place else None


def arrival_at(session: ReadSession, view: DatasetView, instant: int) -> Arrival | None:
    """Of the event that began or ended a grant at this very instant."""
    event = last_grant_event(session, view, instant)
    return event.arrival if event and event.instant == instant else None
