"""Finds the changes that rules ask for and have not had, and queues their alerts."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graph_lineage.alerts.basis import Basis, RefillWatch, decode_basis, encode_basis, read_basis
from graph_lineage.alerts.candidates import candidates
from graph_lineage.alerts.content import content_of
from graph_lineage.alerts.matching import Matcher
from graph_lineage.alerts.messages import body_of
from graph_lineage.alerts.rules import Rule, decode_rule
from graph_lineage.graph import alert_claims, meta
from graph_lineage.graph.engine import Engine
from graph_lineage.graph.reader import Reader, ReadSession
from graph_lineage.journal.alert_tables import AlertTables, StoredAlert, StoredRule
from graph_lineage.journal.store import Journal
from graph_lineage.model.names import identity
from graph_lineage.model.time import DAWN, Window
from graph_lineage.openlineage.naming import Naming
from graph_lineage.services.changes.change import Change
from graph_lineage.settings import Settings
from graph_lineage.util.clock import DAY, SECOND, WEEK

MAX_AGE = WEEK
"""An alert about an older change is neither queued nor tried again."""
REST_FACTOR = 9
"""Searches are this many times their duration apart, which leaves the server most of its time."""
MOST_AT_ONCE = 1000
"""Of a flood, the rest are left to the next search, so that the first alerts need not wait for the last."""
_INTERVALS_APART = 6
"""Of full searches."""
_MARGIN = 60 * SECOND
"""For producers' clocks, and for an event's way to the server."""


@dataclass(frozen=True)
class Sources:
    """The parts of a server that alerts read."""

    settings: Settings
    journal: Journal
    engine: Engine
    reader: Reader
    naming: Naming
    is_responsible: Callable[[], bool]
    """Whether it falls to this server to search and to send."""
    catch_up: Callable[[], bool]
    """Waits for the events acknowledged so far, and says whether the graph is then whole."""


class _Found(NamedTuple):
    rule: Rule
    change: Change


class Search:
    """For one thread.

    A full search goes back as far as a late event can, and looks at every dataset for OVERDUE. Between two of those,
    a write is followed by a quick one, of only the last minute.
    """

    def __init__(self, sources: Sources) -> None:
        self._sources, self._settings = sources, sources.settings
        self._tables, self._refill = AlertTables(sources.journal), RefillWatch()
        self._searched_token, self._full_due = "", -math.inf

    def run(self, stored: Sequence[StoredRule], at: int) -> bool:
        """The graph holds what was acknowledged before `at`. False if it turned out to be refilling."""
        token, began = self._token(), time.monotonic()
        full = began >= self._full_due
        if token == self._searched_token and not full:
            return True
        basis, earlier = self._basis(at), decode_basis(self._tables.last_search())
        if earlier and self._refill.is_under_way(basis, earlier):
            return False
        # On another basis, what is new before the last search was made by the replay.
        oldest = max(at - MAX_AGE, earlier.at if earlier and not basis.continues(earlier) else DAWN)
        start = max(oldest, earlier.at - _MARGIN) if earlier and not full else oldest
        rules = {decode_rule(each.definition): max(each.since, start) for each in stored}
        session, found, finished = self._confirmed(rules, at, token, full=full)
        bodies = self._bodies(session, found)
        if not self._basis(at).continues(basis) or (found and not self._sources.catch_up()):
            return False
        self._enqueue(found, bodies, at)
        since = max(oldest, at - self._settings.alert_lateness * SECOND) if full and finished else oldest
        self._tables.end_search(encode_basis(basis), [each.id for each in stored], since, since - DAY)
        self._searched_token = token if finished else ""
        if full and finished:
            rest = max(_INTERVALS_APART * self._settings.alert_interval, REST_FACTOR * (time.monotonic() - began))
            self._full_due = time.monotonic() + rest
        return True

    def _confirmed(
        self, rules: dict[Rule, int], at: int, token: str, *, full: bool
    ) -> tuple[ReadSession, dict[str, _Found], bool]:
        """The alerts to queue now, oldest first, and whether they are all that there are."""
        session, found = self._unsent(rules, at, full=full)
        sure = set(found)
        if found and self._token() != token:
            # A read that overlaps a write can see half of it, so a change counts only if two reads find it.
            session, found = self._unsent(rules, at, full=full)
        ready = sorted(sure & found.keys(), key=lambda alert: (found[alert].change.time, alert))[:MOST_AT_ONCE]
        return session, {alert: found[alert] for alert in ready}, len(ready) == len(found)

    def _token(self) -> str:
        return meta.require(meta.checked(self._sources.engine.read("read/meta", {}))).token

    def _basis(self, at: int) -> Basis:
        return read_basis(self._sources.engine, self._settings, at)

    def _unsent(self, rules: dict[Rule, int], at: int, *, full: bool) -> tuple[ReadSession, dict[str, _Found]]:
        """By the id of the alert. Each rule comes with the instant from which it wants changes."""
        session = self._sources.reader.session()
        matchers = [Matcher(session, self._sources.naming, rule, since) for rule, since in rules.items()]
        window = Window(min(*rules.values(), at), at + _MARGIN)
        changes = candidates(session, matchers, window, at, self._settings.sensitive_tags, overdue=full)
        found = {}
        for matcher in matchers if changes else ():
            rule_id = matcher.rule.id
            known = self._tables.known_ids(rule_id)
            for change in changes:
                if (alert := identity(rule_id, change.id)) not in known and matcher.matches(change):
                    found[alert] = _Found(matcher.rule, change)
        return session, found

    def _bodies(self, session: ReadSession, found: dict[str, _Found]) -> dict[str, str]:
        changes = {each.change.id: each.change for each in found.values()}
        contents = {key: content_of(session, change, self._settings.public_url) for key, change in changes.items()}
        return {alert: body_of(rule, alert, contents[change.id]) for alert, (rule, change) in found.items()}

    def _enqueue(self, found: dict[str, _Found], bodies: dict[str, str], at: int) -> None:
        times = {alert: each.change.time for alert, each in found.items()}
        ours = alert_claims.claim(self._sources.engine, self._sources.journal.id, times, at - MAX_AGE - DAY)
        queues: dict[str, list[StoredAlert]] = {}
        for alert, (rule, change) in found.items():
            queues.setdefault(rule.id, []).append(
                StoredAlert(alert, change.time, bodies[alert] if alert in ours else None)
            )
        for rule_id, alerts in queues.items():
            self._tables.enqueue(rule_id, alerts)
