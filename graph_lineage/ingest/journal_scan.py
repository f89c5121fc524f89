"""Reads a whole journal, to learn whether it can bring back all that the graph holds of it."""

from collections.abc import Container
from dataclasses import dataclass, field

from graph_lineage.graph.meta import Checkpoint
from graph_lineage.graph.recovery import Recovery
from graph_lineage.journal.maintenance import HOW_TO_HEAL
from graph_lineage.journal.store import Journal
from graph_lineage.model.retractions import Retraction
from graph_lineage.openlineage.retractions import retraction_in


@dataclass
class JournalScan:
    events: int = 0
    retractions: list[Retraction] = field(default_factory=list)
    has_wanted: bool = False
    loss: str = ""
    """What emptying the graph would lose for good, if anything."""


def scan_journal(
    journal: Journal, held: Checkpoint | None, notes: Recovery, wanted: Container[str] = ()
) -> JournalScan:
    """`held` is the journal's checkpoint, and `wanted` are the ids of events that are about to be retracted."""
    found, damaged, journal_id = JournalScan(), {}, journal.id
    unmet = {each for each in (held, *notes.lost.get(journal_id, ())) if each and each.position}
    furthest, skipped = max(unmet, default=Checkpoint()).position, notes.skipped.get(journal_id, set())
    for entry in journal.entries():
        event = entry.digest.hex()
        found.events += 1
        found.has_wanted |= event in wanted
        # An event that was healed or sent again has moved further on. A damaged one is judged by itself.
        unmet -= {
            each
            for each in unmet
            if (each.digest == event and each.position <= entry.position)
            or (entry.damage and each.position == entry.position)
        }
        if entry.damage and entry.position <= furthest and entry.position not in skipped and event not in wanted:
            damaged[entry.position] = (event, entry.damage)
        elif retraction := retraction_in(entry.body):
            found.retractions.append(retraction)
    needed = [why for event, why in damaged.values() if not any(event in it.events for it in found.retractions)]
    if unmet:
        found.loss = (
            f"the graph holds events up to number {max(unmet).position:,} of journal {journal_id}, which that journal "
            "lacks, as after a restore: send the later events again"
        )
    elif needed:
        more = f" (and {len(needed) - 1:,} more)" * (len(needed) > 1)
        found.loss = f"the graph holds what is damaged in journal {journal_id}, where {needed[0]}{more}: {HOW_TO_HEAL}"
    return found


def journals_in(held: dict[str, Checkpoint], notes: Recovery) -> set[str]:
    """The ids of all whose events the graph holds."""
    return held.keys() | notes.lost.keys()
