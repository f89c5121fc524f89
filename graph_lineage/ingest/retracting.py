"""One server's part in carrying out retractions.

What the writer merges cannot be taken apart again, so the graph is emptied and refilled. That waits until the server
of every journal in the graph has replied that it can replay it.
"""

import time

from graph_lineage.graph import meta, migrations, recovery, retractions
from graph_lineage.graph.engine import Engine
from graph_lineage.graph.recovery import Recovery, Reply
from graph_lineage.graph.writer import Writer
from graph_lineage.ingest.journal_scan import journals_in, scan_journal
from graph_lineage.journal.store import Journal

_RENEW_SECONDS = 5
_VALID_SECONDS = 30
"""An older reply may be from a server that has been lost since."""
_CHECK_AGAIN_SECONDS = 30
_READ_IN_A_MOMENT = 10_000
_WAITS = "a retraction waits, and its events still show"


class RetractionRunner:
    """For one thread. `poll` is quick, and says what is going on before `work` spends a long time on it."""

    def __init__(self, journal: Journal, writer: Writer) -> None:
        self._journal, self._writer, self._engine = journal, writer, writer.engine
        self._notes, self._held = Recovery(), dict[str, meta.Checkpoint]()
        self._checked: tuple[str, Reply] = ("", Reply(0))
        self.from_start = False
        """The journal is about to be replayed, so its retractions have to be known before their events are met."""
        self.problem: str | None = None
        """Why answers cannot be trusted meanwhile."""

    def poll(self) -> Recovery:
        notes = self._notes = recovery.read(self._engine)
        self._held = migrations.checkpoints(self._engine) if notes.call or notes.awaited else {}
        behind = [it for it, end in notes.awaited.items() if self._held.get(it, meta.Checkpoint()).position < end]
        if notes.awaited and not behind:
            with recovery.editing(self._engine) as edited:
                if edited.awaited == notes.awaited and not edited.due:
                    edited.awaited = {}
        self.problem = None
        if notes.due:
            self.problem = f"{_WAITS}: {self._obstacle() or 'the journal is being checked'}"
        elif behind:
            others = ", ".join(sorted(set(behind) - {self._writer.journal_id}))
            waiting = f"; keep the server of journal {others} running" * bool(others)
            self.problem = f"the graph is being refilled after a retraction{waiting}"
        elif self.from_start and self._journal.last_position > _READ_IN_A_MOMENT:
            self.problem = "the graph is being refilled from the journal (reading its retractions)"
        return notes

    def _obstacle(self) -> str | None:
        replies = self._notes.replies
        for journal in sorted(journals_in(self._held, self._notes)):
            reply = replies.get(journal)
            if reply and reply.problem:
                return reply.problem
            if not (reply and reply.checked and time.time() - reply.at < _VALID_SECONDS):
                if journal == self._writer.journal_id:
                    return "the journal is being checked"
                return f"the server of journal {journal} has yet to say that it can replay it"
        return None

    def work(self) -> bool:
        """Whether the graph has changed, so that the projection has to find its position again."""
        if self.from_start:
            found = scan_journal(self._journal, None, Recovery()).retractions
            self._writer.retract(found)
            self.from_start = False
            self.poll()
        if self._notes.call and self._writer.journal_id in self._held:
            self._reply()
        if not self._notes.due or self._obstacle():
            return False
        empty = any(each.affected for each in self._notes.replies.values())
        retractions.conclude(self._engine, self._notes.call, empty=empty)
        return True

    def _reply(self) -> None:
        notes, own = self._notes, self._writer.journal_id
        given = notes.replies.get(own)
        if given and given.checked and (not notes.due or time.time() - given.at < _RENEW_SECONDS):
            return
        call, reply = self._checked
        if call != notes.call or (reply.problem and time.time() - reply.at > _CHECK_AGAIN_SECONDS):
            self._send(Reply(time.time()))
            self._checked = (notes.call, reply := self._check())
        self._send(Reply(time.time(), True, reply.problem, reply.affected))
        self.poll()

    def _check(self) -> Reply:
        stored = retractions.Retractions.of(self._engine).by_id
        wanted = {event for each in self._notes.due & stored.keys() for event in stored[each].events}
        found = scan_journal(self._journal, self._held[self._writer.journal_id], self._notes, wanted)
        return Reply(time.time(), True, found.loss or foreign_links(self._engine), found.has_wanted)

    def _send(self, reply: Reply) -> None:
        with recovery.editing(self._engine) as notes:
            if notes.call == self._notes.call:
                notes.replies[self._writer.journal_id] = reply


def foreign_links(engine: Engine) -> str:
    kinds = ", ".join(migrations.foreign_relationships(engine))
    return kinds and (
        f"the graph has relationships ({kinds}) to nodes that this product did not write, which a replay cannot draw "
        "again: save and delete them"
    )
