"""How early and how late a mapping's runs reach."""

from collections.abc import Iterable
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import FOREVER


class Span(NamedTuple):
    """The runs of a mapping that end at `after` or later, and start before `before`."""

    mapping: StoredMapping
    after: int
    before: int


def run_extents(session: ReadSession, spans: Iterable[Span], stated: int) -> dict[Span, tuple[int, int]]:
    """The earliest start and the latest end of each span's runs. A span with no run is left out."""
    extents: dict[Span, tuple[int, int]] = {}
    unsettled: list[Span] = []
    for span in set(spans):
        runs = span.mapping.runs
        last_end = runs.last_ended if runs.open_since == FOREVER else FOREVER
        if span.after <= runs.first_started and runs.last_ended < min(span.before, stated):
            extents[span] = (runs.first_started, last_end)
        elif span.after <= last_end and runs.first_started < span.before:
            unsettled.append(span)
    rows = [
        {"number": number, "id": span.mapping.id, "after": span.after, "before": span.before}
        for number, span in enumerate(unsettled)
    ]
    for number, start, end in session.read("read/run_extents", rows=rows, stated=stated, forever=FOREVER):
        extents[unsettled[number]] = (start, end)
    return extents
