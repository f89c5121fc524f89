"""A check of proposed events, put together: translation, an overlay on the graph, and the comparison."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from graph_lineage.graph.overlay.applying import overlaid
from graph_lineage.graph.read_names import find_names
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.errors import BadInput
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.lineage import Lineage
from graph_lineage.model.scripts import Script
from graph_lineage.model.time import DAWN, Rank, format_instant, parse_instant, rank_of
from graph_lineage.model.timelines import LAST_INSTANT
from graph_lineage.openlineage import inferred
from graph_lineage.openlineage.naming import Naming
from graph_lineage.openlineage.translation import Translator
from graph_lineage.services.check.comparison import Comparison
from graph_lineage.services.check.report import Report, check_change
from graph_lineage.settings import Settings
from graph_lineage.sql.inference import SqlInference
from graph_lineage.util import clock

Event = Mapping[str, Any]


class Checked(NamedTuple):
    report: Report
    after: ReadSession
    """The graph with the change."""


class Checker:
    """It has a parser of its own, which starts when it is first needed, so a check never makes the projection wait."""

    def __init__(self, settings: Settings, naming: Naming) -> None:
        self._settings, self._naming = settings, naming
        self._parser = SqlInference(quiet=True)
        self._analyse = self._parser.analyse if settings.infer_sql else None

    @contextmanager
    def checked(self, stored: ReadSession, events: Sequence[Event]) -> Iterator[Checked]:
        """For valid events. The report's datasets can be read until the block ends."""
        # An older event would lose to the stored ones, and the check would find that nothing changes.
        events = _after(clock.now(), events)
        facts, analyse = list(self._translated(stored, events)), self._analyse
        if (later := _after(_last_seen(stored, facts), events)) is not events:  # Some producer's clock is ahead.
            facts = list(self._translated(stored, later))
        with overlaid(stored, facts, partial(inferred.answer, analyse) if analyse else None) as overlay:
            change = Comparison(stored, overlay.session, overlay.touched)
            stated, read_sql = _stated_columns(overlay.session, facts), partial(_read_sql, analyse) if analyse else None
            report = check_change(change, stated, read_sql, self._settings.sensitive_tags)
            overlay.reads.judging = False
            yield Checked(report, overlay.session)

    def _translated(self, stored: ReadSession, events: Sequence[Event]) -> Iterator[EventFacts]:
        translator = Translator(self._naming, self._settings.role_prefix, self._analyse)
        for event in events:
            stored.time_left()
            yield translator.translate(event)

    def close(self) -> None:
        self._parser.close()


def _last_seen(stored: ReadSession, events: Sequence[EventFacts]) -> int:
    """The time of the last stored event about any of their datasets and jobs."""
    ids = list(find_names(stored, {each.name for it in events for each in (*it.inputs, *it.outputs)}).values())
    views, jobs = stored.datasets(ids), stored.find_jobs(names := [it.job.name.id for it in events if it.job])
    seen = [*(views[each].last_seen for each in ids), *(jobs[each].last_seen for each in names if each in jobs)]
    return max(seen, default=DAWN)


def _after(instant: int, events: Sequence[Event]) -> Sequence[Event]:
    """Moved forward together, if any is not later than the instant."""
    times = [parse_instant(each["eventTime"]) for each in events]
    if not times or (delay := instant + 1 - min(times)) <= 0:
        return events
    if max(times) + delay > LAST_INSTANT:
        raise BadInput("the events' times lie too far apart to follow all that is stored")
    return [{**each, "eventTime": format_instant(at + delay)} for each, at in zip(events, times, strict=True)]


def _read_sql(analyse: inferred.Analyse, script: Script) -> tuple[Lineage | None, tuple[str, ...]]:
    answer, output = inferred.ask(analyse, script), script.outputs[0].name
    return answer.lineage.get(output), answer.columns.get(output, ())


def _stated_columns(session: ReadSession, events: Sequence[EventFacts]) -> dict[DatasetView, tuple[str, ...]]:
    """All the columns of each output, where the events give them. The graph may keep an older schema all the same.

    They are those of the last whole schema, or else those in the lineage of a definition or of a write that creates it.
    """
    by_lineage, by_schema = {}, {}
    for event in sorted(events, key=lambda each: each.stamp):
        for output in () if rank_of(event.stamp) in (Rank.FAIL, Rank.ABORT) else event.outputs:
            if output.schema and not output.partial_schema:
                by_schema[output.name.id] = output.schema.top_level
            elif output.lineage and output.lineage.targets and (not event.job or output.lifecycle == "CREATE"):
                by_lineage[output.name.id] = output.lineage.targets
    views = session.find_datasets([*by_lineage, *by_schema])
    return {views[each]: columns for each, columns in (*by_lineage.items(), *by_schema.items()) if each in views}
