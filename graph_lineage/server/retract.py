"""Makes a retraction: chooses its events, makes sure that the graph can be refilled, and journals it."""

import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from graph_lineage.graph import migrations, recovery
from graph_lineage.graph.retractions import Retractions
from graph_lineage.ingest.journal_scan import journals_in, scan_journal
from graph_lineage.ingest.retracting import foreign_links
from graph_lineage.journal.store import Entry
from graph_lineage.model.errors import BadInput, LineageError, NotFound
from graph_lineage.model.names import digest_of
from graph_lineage.openlineage.retractions import EVENT_ID, retraction_event, retraction_in
from graph_lineage.server.journal_search import Selection, search
from graph_lineage.server.service import Service
from graph_lineage.util import clock

REPLY_SECONDS = 10.0
_CHECK_SECONDS = 600.0
_BYTES_FOR_AN_ID = 70
"""Twice what it takes, which leaves room for the rest of the event."""
_MOST_IDS = 10_000


class Irreplaceable(LineageError):
    code = "CONFLICT"

    def __init__(self, cause: str) -> None:
        super().__init__(f"nothing was retracted, as the graph could not be refilled: {cause}")


class Outcome(NamedTuple):
    events: set[str]
    already: int
    """How many more matched, and were retracted before."""
    retractions: list[str]


def other_journals(service: Service) -> list[str]:
    """Those that fill the same graph, and that this server cannot search."""
    held = migrations.checkpoints(service.engine)
    return sorted(journals_in(held, recovery.read(service.engine)) - {service.journal.id})


def retract(
    service: Service, wanted: Selection, by: str, reason: str, *, dry_run: bool, on_event: Callable[[Entry], object]
) -> Outcome:
    service.catch_up(service.settings.read_wait)
    others, retracted = other_journals(service), Retractions.of(service.engine).events
    matched, named = set[str](), Counter[str]()
    for entry in search(service, wanted):
        named.update(wanted.ids_naming(entry))
        if retraction_in(entry.body):
            if wanted.ids:
                raise BadInput(f"event {entry.digest.hex()} is a retraction, which cannot be retracted")
        else:
            matched.add(entry.digest.hex())
            if entry.digest.hex() not in retracted:
                on_event(entry)
    for each in sorted(wanted.ids):
        if named[each] > 1:
            raise BadInput(f"{named[each]} events have an id that starts with {each}: give more of it")
        if not named[each]:
            if not (others and EVENT_ID.fullmatch(each)):
                hint = "; an event of another server's journal needs its whole id" * bool(others)
                raise NotFound(f"this journal has no event {each}{hint}")
            matched.add(each)
    events = matched - retracted
    if events:
        _require_replay(service, events, others)
    made = _journal(service, sorted(events), by, reason) if not dry_run else []
    return Outcome(events, len(matched) - len(events), made)


def _require_replay(service: Service, events: set[str], others: list[str]) -> None:
    engine, journal = service.engine, service.journal
    if others:
        with recovery.editing(engine) as notes:
            notes.ask_again()
    began = time.monotonic()
    own = scan_journal(journal, migrations.checkpoints(engine).get(journal.id), recovery.read(engine), events)
    if loss := own.loss or foreign_links(engine):
        raise Irreplaceable(loss)
    while others:
        replies, waited = recovery.read(engine).replies, time.monotonic() - began
        if problem := next((replies[it].problem for it in others if it in replies and replies[it].problem), None):
            raise Irreplaceable(problem)
        others = [it for it in others if not (it in replies and replies[it].checked)]
        if silent := [it for it in others if waited > (_CHECK_SECONDS if it in replies else REPLY_SECONDS)]:
            raise Irreplaceable(
                f"the server of journal {silent[0]} does not reply; start it, or if its folder is lost for good, give "
                f"up its lineage with `rebuild --force {silent[0]}`"
            )
        time.sleep(0.1)


def _journal(service: Service, events: list[str], by: str, reason: str) -> list[str]:
    """In one commit, and in as many parts as the limit on an event's size needs."""
    now, size = clock.now(), max(1, min(_MOST_IDS, service.settings.max_event_bytes // _BYTES_FOR_AN_ID))
    parts = (retraction_event(events[start : start + size], now, by, reason) for start in range(0, len(events), size))
    checked = [service.intake.check(each)._replace(sender=by) for each in parts]
    if checked:
        service.accept(checked).result()
    return [digest_of(each.body).hex() for each in checked]
