"""Alert rules and their queues, in the journal's database. The tables are made with the first rule."""

from collections.abc import Sequence
from typing import NamedTuple

from graph_lineage.journal.records import Execute, marks
from graph_lineage.journal.store import ROWS_AT_ONCE, Journal
from graph_lineage.model.errors import NewerFormat
from graph_lineage.util import clock

FORMAT_VERSION = 1

_TABLES = """
CREATE TABLE alert_state (format integer NOT NULL, last_search text NOT NULL);
CREATE TABLE alert_rules (
    id text PRIMARY KEY,
    definition text NOT NULL,
    since bigint NOT NULL,
    due bigint NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    problem text NOT NULL DEFAULT ''
);
CREATE TABLE alerts (
    rule text NOT NULL,
    id text NOT NULL,
    time bigint NOT NULL,
    body text,
    refusals integer NOT NULL DEFAULT 0,
    PRIMARY KEY (rule, id)
);
CREATE INDEX alerts_waiting ON alerts (rule, refusals, time, id) WHERE body IS NOT NULL
"""
_RULES = """
SELECT id, definition, since, due, failures, problem,
       (SELECT count(*) FROM alerts WHERE rule = alert_rules.id AND body IS NOT NULL),
       (SELECT min(time) FROM alerts WHERE rule = alert_rules.id AND body IS NOT NULL)
FROM alert_rules ORDER BY id
"""
_NEXT = "SELECT id, time, body FROM alerts WHERE rule = ? AND body IS NOT NULL ORDER BY refusals, time, id LIMIT 1"
_ADD_RULE = "INSERT INTO alert_rules (id, definition, since) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
_MOVE_ON = "UPDATE alert_rules SET since = ? WHERE id = ? AND since < ?"


class StoredRule(NamedTuple):
    id: str
    definition: str
    since: int
    """A change from before this instant is not sent."""
    due: int
    """No attempt is made before this instant."""
    failures: int
    """Attempts in a row."""
    problem: str
    waiting: int
    oldest: int | None
    """The time of the oldest change that waits."""


class StoredAlert(NamedTuple):
    id: str
    time: int
    """Its change's."""
    body: str | None
    """None once it needs no more sending. The row stays for as long as its change can be found again."""


class Turn(NamedTuple):
    alert: StoredAlert | None
    due: int
    failures: int


class AlertTables:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def _exist(self, execute: Execute) -> bool:
        if not self._journal.has_table(execute, "alert_state"):
            return False
        [(found,)] = execute("SELECT format FROM alert_state", ())
        if found > FORMAT_VERSION:
            raise NewerFormat(f"the list of alert rules in {self._journal.name}", found, FORMAT_VERSION)
        return True

    def _create(self, execute: Execute) -> None:
        if not self._exist(execute):
            for statement in _TABLES.split(";"):
                execute(statement, ())
            execute("INSERT INTO alert_state VALUES (?, '')", (FORMAT_VERSION,))

    def rules(self) -> list[StoredRule]:
        with self._journal.reading() as execute:
            return self._rules(execute)

    def _rules(self, execute: Execute) -> list[StoredRule]:
        return [StoredRule(*row) for row in execute(_RULES, ())] if self._exist(execute) else []

    def add_rule(self, rule: str, definition: str, since: int) -> bool:
        """Whether it is new."""
        with self._journal.taking_turns() as execute:
            self._create(execute)
            return _add_rule(execute, rule, definition, since)

    def remove_rule(self, rule: str) -> None:
        with self._journal.taking_turns() as execute:
            execute("DELETE FROM alerts WHERE rule = ?", (rule,))
            execute("DELETE FROM alert_rules WHERE id = ?", (rule,))
            execute("UPDATE alert_state SET last_search = '' WHERE NOT EXISTS (SELECT 1 FROM alert_rules)", ())

    def last_search(self) -> str:
        with self._journal.reading() as execute:
            return str(execute("SELECT last_search FROM alert_state", ())[0][0])

    def known_ids(self, rule: str) -> set[str]:
        with self._journal.reading() as execute:
            return {row[0] for row in execute("SELECT id FROM alerts WHERE rule = ?", (rule,))}

    def enqueue(self, rule: str, alerts: Sequence[StoredAlert]) -> None:
        """In short transactions, since in SQLite the webhook waits for each."""
        for start in range(0, len(alerts), ROWS_AT_ONCE):
            some = alerts[start : start + ROWS_AT_ONCE]
            with self._journal.taking_turns() as execute:
                if _has_rule(execute, rule):
                    values = marks(len(some), "(?, ?, ?, ?)")
                    statement = f"INSERT INTO alerts (rule, id, time, body) VALUES {values} ON CONFLICT DO NOTHING"
                    execute(statement, [part for alert in some for part in (rule, *alert)])

    def end_search(self, summary: str, rules: Sequence[str], since: int, forget_before: int) -> None:
        with self._journal.taking_turns() as execute:
            execute("UPDATE alert_state SET last_search = ?", (summary,))
            for rule in rules:
                execute(_MOVE_ON, (since, rule, since))
                execute("DELETE FROM alerts WHERE rule = ? AND body IS NULL AND time < ?", (rule, forget_before))

    def take_turn(self, rule: str, now: int, lease: int) -> Turn:
        """The next alert, if one is due. No other server gets one of this rule until `settle`, or the lease ends."""
        with self._journal.taking_turns() as execute:
            for due, failures in execute("SELECT due, failures FROM alert_rules WHERE id = ?", (rule,)):
                if not (found := execute(_NEXT, (rule,))):
                    break
                if due <= now and lease:
                    execute("UPDATE alert_rules SET due = ? WHERE id = ?", (now + lease, rule))
                return Turn(StoredAlert(*found[0]) if due <= now else None, due, failures)
        return Turn(None, 0, 0)

    def settle(self, rule: str, alert: str | None) -> None:
        """The receiver works, and has this alert."""
        with self._journal.taking_turns() as execute:
            execute("UPDATE alerts SET body = NULL WHERE rule = ? AND id = ?", (rule, alert or ""))
            execute("UPDATE alert_rules SET due = 0, failures = 0, problem = '' WHERE id = ?", (rule,))

    def postpone(self, rule: str, due: int, problem: str, refused: str | None) -> None:
        """An alert that was `refused` goes behind the others."""
        with self._journal.taking_turns() as execute:
            execute("UPDATE alerts SET refusals = refusals + 1 WHERE rule = ? AND id = ?", (rule, refused or ""))
            statement = "UPDATE alert_rules SET due = ?, failures = failures + 1, problem = ? WHERE id = ?"
            execute(statement, (due, problem, rule))

    def give_up(self, rule: str, before: int) -> int:
        """Says how many were waiting."""
        condition = "rule = ? AND body IS NOT NULL AND time < ?"
        with self._journal.taking_turns() as execute:
            [(count,)] = execute(f"SELECT count(*) FROM alerts WHERE {condition}", (rule, before))
            execute(f"UPDATE alerts SET body = NULL WHERE {condition}", (rule, before))
        return int(count)

    def copy_rules(self, read: Execute, target: "AlertTables", write: Execute) -> None:
        """For a backup or a restore. The copies start afresh, since what was sent in between cannot be known."""
        for rule in self._rules(read):
            target._create(write)
            _add_rule(write, rule.id, rule.definition, clock.now())

    def move_to(self, target: "AlertTables") -> int:
        """With what waits and what was sent, so that the target carries on. Says how many rules were new."""
        with self._journal.snapshot() as read:
            if not (rules := self._rules(read)):
                return 0
            alerts = read("SELECT rule, id, time, body FROM alerts", ())
        added = 0
        with target._journal.taking_turns() as write:
            target._create(write)
            for rule in rules:
                added += _add_rule(write, rule.id, rule.definition, rule.since)
                write(_MOVE_ON, (rule.since, rule.id, rule.since))
            for alert in alerts:
                write(
                    """INSERT INTO alerts (rule, id, time, body) VALUES (?, ?, ?, ?)
                       ON CONFLICT (rule, id) DO UPDATE SET body = NULL WHERE excluded.body IS NULL""",
                    alert,
                )
        return added


def _has_rule(execute: Execute, rule: str) -> bool:
    return bool(execute("SELECT 1 FROM alert_rules WHERE id = ?", (rule,)))


def _add_rule(execute: Execute, rule: str, definition: str, since: int) -> bool:
    is_new = not _has_rule(execute, rule)
    execute(_ADD_RULE, (rule, definition, since))
    return is_new
