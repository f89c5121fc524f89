"""After `move-journal`, passes the graph from the journals that were moved to the shared one."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from graph_lineage.graph import migrations
from graph_lineage.graph.engine import Engine
from graph_lineage.graph.meta import Checkpoint
from graph_lineage.journal.shared import Move, SharedJournal
from graph_lineage.journal.store import Journal


def hand_over(journal: Journal, engine: Engine) -> None:
    """The graph forgets the retired journals, and what it holds of them need not be projected again."""
    if not isinstance(journal, SharedJournal) or not (moves := journal.moves()):
        return
    held, own = migrations.checkpoints(engine), journal.id
    changes: dict[str, Checkpoint | None] = {}
    for move in {each.journal: each for each in moves}.values():
        if move.retired and move.journal in held and held[move.journal].position <= move.position:
            changes[move.journal] = None
    start = held.get(own, Checkpoint())
    reached = _reached(start.position, moves, held)
    if reached > start.position and start.digest == _digest(journal, start.position):
        changes[own] = Checkpoint(reached, _digest(journal, reached))
    if changes:
        migrations.change_checkpoints(engine, held, changes)


def _reached(position: int, moves: Sequence[Move], held: Mapping[str, Checkpoint]) -> int:
    for (after, until), run in groupby(moves, lambda move: (move.after, move.until)):
        if after <= position < until and all(_holds(held.get(move.journal, Checkpoint()), move) for move in run):
            position = until
    return position


def _holds(checkpoint: Checkpoint, move: Move) -> bool:
    return checkpoint.position > move.position or checkpoint == (move.position, move.digest.hex())


def _digest(journal: Journal, position: int) -> str:
    return (journal.digest_at(position) or b"").hex()
