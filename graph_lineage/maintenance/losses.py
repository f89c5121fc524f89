"""What a rebuild would lose for good."""

from collections.abc import Collection, Sequence

from graph_lineage.graph import meta, migrations, recovery
from graph_lineage.graph.engine import Engine
from graph_lineage.graph.recovery import Recovery
from graph_lineage.ingest.journal_scan import journals_in, scan_journal
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import LineageError
from graph_lineage.server.opening import DEMO_JOURNAL


def require_no_loss(engine: Engine, journals: Sequence[Journal], forced: Collection[str]) -> set[str]:
    """Refuses, unless each journal that falls short is `forced`. Gives the ids of all the journals in the graph."""
    if meta.outdated(engine):
        notes = Recovery()
    else:
        meta.prepare(engine)
        notes = recovery.read(engine)
    held, given = migrations.checkpoints(engine), {each.id: each for each in journals}
    ids = journals_in(held, notes) - {DEMO_JOURNAL}
    losses = {
        each: scan_journal(given[each], held.get(each), notes).loss if each in given else _not_given(each)
        for each in sorted(ids.difference(forced))
    }
    if losses := {journal: loss for journal, loss in losses.items() if loss}:
        flags = " ".join(f"--force {each}" for each in losses)
        causes = "".join(f"\n- {each}" for each in losses.values())
        raise LineageError(
            f"nothing was deleted, as the graph may be the only copy of some lineage:{causes}\n"
            f"To go ahead and lose whatever no server replays, add {flags}"
        )
    return ids


def _not_given(journal: str) -> str:
    return (
        f"the graph holds the events of journal {journal}, which was not given: name its folder with --other-data-dir, "
        "or force it if it is safe with a server on another machine"
    )
