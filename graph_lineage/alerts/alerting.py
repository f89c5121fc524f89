"""One server's alerts: its rules, and the thread that searches for changes and keeps a sender for each rule."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Sequence

from graph_lineage.alerts.content import Content
from graph_lineage.alerts.matching import unknown_parts
from graph_lineage.alerts.messages import body_of
from graph_lineage.alerts.metrics import AlertMetrics
from graph_lineage.alerts.posting import Failure, post
from graph_lineage.alerts.rules import MOST_RULES, Rule, Scope, completed, decode_rule, encode_rule
from graph_lineage.alerts.search import MAX_AGE, REST_FACTOR, Search, Sources
from graph_lineage.alerts.sender import Sender
from graph_lineage.graph.reader import ReadSession
from graph_lineage.ingest.metrics import Metrics
from graph_lineage.journal.alert_tables import AlertTables, StoredRule
from graph_lineage.journal.shared import SharedJournal
from graph_lineage.model.errors import BadInput, LineageError, NotFound
from graph_lineage.model.time import format_instant
from graph_lineage.util.clock import now

_log = logging.getLogger(__name__)

_STOP_SECONDS = 3


class Alerting:
    def __init__(self, sources: Sources, metrics: Metrics) -> None:
        self._sources, self._settings = sources, sources.settings
        self._tables, self._search, self._metrics = AlertTables(sources.journal), Search(sources), AlertMetrics(metrics)
        self._shared = isinstance(sources.journal, SharedJournal)
        self._senders: dict[str, Sender] = {}
        self._problem = ""
        self._added, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="alerts", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """What is under way gets a moment to finish. The rest is repeated at the next start."""
        self._stopping.set()
        self._added.set()
        senders, deadline = [*self._senders.values()], time.monotonic() + _STOP_SECONDS
        for sender in senders:
            sender.stop()
        for thread in (self._thread, *(sender.thread for sender in senders)):
            thread.join(max(0, deadline - time.monotonic()))

    def rules(self) -> list[tuple[Rule, StoredRule]]:
        return [(decode_rule(each.definition), each) for each in self._tables.rules()]

    def add(self, asked: Rule) -> tuple[Rule, bool]:
        """The completed rule, and whether it is new. If it is not, the stored one keeps its own secret."""
        rule, held = completed(asked, self._settings.alert_hosts), {stored.id: it for it, stored in self.rules()}
        if rule.id not in held and len(held) >= MOST_RULES:
            raise BadInput(f"there are {MOST_RULES} alert rules already, which is the limit")
        if asked.secret and held.get(rule.id, rule).secret != asked.secret:
            raise BadInput(f"rule {rule.id} exists with another secret: remove it first")
        is_new = self._tables.add_rule(rule.id, encode_rule(rule), now())
        self._added.set()
        return rule, is_new

    def warnings(self, scope: Scope, open_session: Callable[[], ReadSession]) -> list[str]:
        """A rule may be meant for something that comes later, so an unknown name is no reason to refuse it."""
        if scope == Scope():
            return []
        try:
            unknown = list(unknown_parts(open_session(), self._sources.naming, scope))
        except LineageError as error:
            return [f"the rule's names were not checked: {error}"]
        return [f"no event has named the rule's {part}, so it matches nothing yet" for part in unknown]

    def remove(self, rule_id: str) -> None:
        self._tables.remove_rule(self._rule(rule_id).id)

    def test(self, rule_id: str) -> Failure | None:
        """Sends a trial now. If it arrives, what waits for that receiver need not wait out its pause."""
        rule, alert_id = self._rule(rule_id), secrets.token_hex(16)
        message, link = f"This is a test of alert rule {rule.id}.", self._settings.public_url
        content = Content(kind="TEST", time=format_instant(now()), message=message, link=link and f"{link}/")
        failure = post(rule, alert_id, body_of(rule, alert_id, content), self._settings.alert_hosts)
        if not failure and any(it.id == rule.id and it.failures for it in self._tables.rules()):
            self._tables.settle(rule.id, None)
        return failure

    def _rule(self, rule_id: str) -> Rule:
        for rule, stored in self.rules():
            if stored.id == rule_id:
                return rule
        # What was typed may be the target's URL, so it is not repeated.
        raise NotFound("there is no such alert rule: `graph-lineage alerts list` shows the ids")

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._added.clear()
            pause = self._settings.alert_interval
            try:
                if rules := self._supervise():
                    pause = max(pause, REST_FACTOR * self._search_for(rules))
                elif not self._shared and not self._stopping.is_set():  # Only this server can add one.
                    self._added.wait()
                self._problem = ""
            except Exception as error:
                self._report(error)
            self._stopping.wait(pause)

    def _search_for(self, rules: Sequence[StoredRule]) -> float:
        """Gives the seconds of CPU that it took."""
        at = now()
        if not self._sources.catch_up():
            return 0
        began = time.thread_time()
        if self._search.run(rules, at):
            self._metrics.searched_at = time.monotonic()
            self._supervise()
        return time.thread_time() - began

    def _supervise(self) -> list[StoredRule]:
        """Starts, wakes and stops senders, and gives the rules that fall to this server."""
        rules = self._tables.rules() if self._sources.is_responsible() and not self._stopping.is_set() else []
        self._metrics.observe(rules)
        wanted = {each.id: decode_rule(each.definition) for each in rules}
        for rule_id in [key for key, sender in self._senders.items() if wanted.get(key) != sender.rule]:
            self._senders.pop(rule_id).stop()
        for each in rules:
            if each.oldest is not None and each.oldest < now() - MAX_AGE:
                self._metrics.dropped.inc(count := self._tables.give_up(each.id, now() - MAX_AGE))
                _log.error("alerts were given up after a week", extra={"rule": each.id, "count": count})
            if each.waiting and each.id not in self._senders:
                hosts = self._settings.alert_hosts
                self._senders[each.id] = Sender(
                    wanted[each.id], self._tables, hosts, self._metrics, shared=self._shared
                )
            elif each.waiting:
                self._senders[each.id].wake()
        return rules

    def _report(self, error: Exception) -> None:
        expected = isinstance(error, LineageError)
        problem = str(error) if expected else type(error).__name__
        if problem != self._problem and not self._stopping.is_set():
            _log.warning("changes cannot be searched for alerts: %s", problem, exc_info=None if expected else error)
        self._problem = problem
