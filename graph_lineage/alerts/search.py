"""Finds the changes that rules ask for and have not had, and queues their alerts."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graph_lineage.alerts.basis import Basis, RefillWatch, decode_basis, encode_basis, read_basis
from graph_lineage.alerts.candidates import candidates
from graph_lineage.alerts.clock import DAY, PATIENCE, SECOND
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
from graph_lineage.model.time import Window
from graph_lineage.openlineage.naming import Naming
from graph_lineage.services.changes.change import Change
from graph_lineage.settings import Settings

REST_FACTOR = 9
"""Searches are this many times their duration apart, which leaves the server most of its time."""
_QUIET_INTERVALS = 6
"""With no write, only the clock can bring a change, and this many intervals pass between searches."""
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
    """For one thread."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._settings = sources, sources.settings
        self._tables, self._refill = AlertTables(sources.journal), RefillWatch()
        self._whole_token, self._whole_at, self._whole_seconds = "", 0.0, 0.0
        """Of the last search that went back as far as a late event can."""

    def run(self, stored: Sequence[StoredRule], at: int) -> bool:
        """The graph holds what was acknowledged before `at`. False if it turned out not to be whole."""
        token, began = self._token(), time.monotonic()
        rested = began - self._whole_at
        if token == self._whole_token and rested < _QUIET_INTERVALS * self._settings.alert_interval:
            return True
        basis, earlier = self._basis(at), decode_basis(self._tables.last_search())
        if earlier and self._refill.is_under_way(basis, earlier):
            return False
        start = at - PATIENCE
        if earlier and not basis.carries_on(earlier):
            start = max(start, earlier.at)  # What is new before then was made by the replay.
        # If going all the way back is costly, it is done less often, and recent changes do not wait for it.
        is_whole = not earlier or rested >= REST_FACTOR * self._whole_seconds
        recent = start if is_whole or not earlier else max(start, earlier.at - _MARGIN)
        rules = {decode_rule(each.definition): max(each.since, recent) for each in stored}
        session, found = self._unsent(rules, at)
        if found and self._token() != token:
            # A read that overlaps a write can see half of it. A change that only one of two reads finds must wait.
            first, (session, again) = found, self._unsent(rules, at)
            found = {alert: each for alert, each in again.items() if alert in first}
            is_whole &= len(found) == len(again)
        bodies = self._bodies(session, found)
        if not self._basis(at).carries_on(basis) or (found and not self._sources.catch_up()):
            return False
        self._enqueue(found, bodies, at)
        since = max(start, at - self._settings.alert_lateness * SECOND) if is_whole else start
        self._tables.end_search(encode_basis(basis), [each.id for each in stored], since, since - DAY)
        if is_whole:
            self._whole_token, self._whole_at = token, time.monotonic()
            self._whole_seconds = self._whole_at - began
        return True

    def _token(self) -> str:
        return meta.require(meta.checked(self._sources.engine.read("read/meta", {}))).token

    def _basis(self, at: int) -> Basis:
        return read_basis(self._sources.engine, self._sources.journal.id, self._settings, at)

    def _unsent(self, rules: dict[Rule, int], at: int) -> tuple[ReadSession, dict[str, _Found]]:
        """By the id of the alert. Each rule comes with the instant from which it wants changes."""
        session = self._sources.reader.session()
        matchers = [Matcher(session, self._sources.naming, rule, since) for rule, since in rules.items()]
        window = Window(min(*rules.values(), at), at + _MARGIN)
        changes = candidates(session, matchers, window, at, self._settings.sensitive_tags)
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
        ours = alert_claims.claim(self._sources.engine, self._sources.journal.id, times, at - PATIENCE - DAY)
        queues: dict[str, list[StoredAlert]] = {}
        for alert, (rule, change) in sorted(found.items(), key=lambda item: item[1].change.time):
            queues.setdefault(rule.id, []).append(
                StoredAlert(alert, change.time, bodies[alert] if alert in ours else None)
            )
        for rule_id, alerts in queues.items():
            self._tables.enqueue(rule_id, alerts)
