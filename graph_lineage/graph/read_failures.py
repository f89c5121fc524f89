"""Failed runs, counted by job."""

from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import Window


class Failures(NamedTuple):
    job: str
    runs: int
    failed: int
    aborted: int
    last_started: int


def failures_by_job(session: ReadSession, window: Window) -> list[Failures]:
    """Of the runs that started in the window, so that adjoining windows add up. Most failures first, then latest."""
    found = (Failures(*row) for row in session.read("read/list_failures", after=window.start, before=window.end))
    return sorted(found, key=lambda each: (-each.failed - each.aborted, -each.last_started, each.job))
