"""Whether a dataset is there, and the instants at which its rows go. Those are barriers for its lanes."""

from collections.abc import Sequence

from msgspec import Struct

from graph_lineage.model.facts import Replacement
from graph_lineage.model.timelines import Statement
from graph_lineage.model.validity import Flag, Kind

MOST_WRITERS = 100
"""A lane is forgotten as a possible sharer once so many others have written since."""
JUST_WRITTEN = 5_000_000
"""A definition that follows a write by no more than this describes the table that the write made."""
AT_ONCE = 1_000_000
"""The same, where only that makes the definition a replacement."""


class Lifecycle(Struct, frozen=True, omit_defaults=True):
    dropped: str = ""
    """The name under which it was dropped or renamed away, until it is written or defined again."""
    emptied: str = ""
    """The name under which it was dropped or truncated, until rows are written again."""
    renamed: bool = False
    drop_pending: bool = False
    writes: tuple[tuple[str, bool], ...] = ()
    """Each lane's key at its last write, and with True at its last OVERWRITE. Oldest first."""
    sharing: tuple[str, ...] = ()
    """The lanes whose OVERWRITEs do not end each other's writes."""
    last_write: tuple[int, Statement] | None = None
    barriers: tuple[tuple[int, Statement], ...] = ()
    """Set for one step."""

    def outcome(self) -> object:
        """What the graph shows of it."""
        return self.dropped, self.emptied, self.barriers


def lifecycle_rule(state: Lifecycle, instant: int, statements: Sequence[Statement]) -> Lifecycle:
    """The DROP that goes with a rename ends nothing until the old name is written again: the new name continues it."""
    last = {each.kind: each for each in statements}
    written, dropping = Kind.WRITTEN in last, Kind.DROP in last
    renamed = Kind.RENAMED_AWAY in last or (state.renamed and not written)
    ends = (state.drop_pending and written) or (dropping and not renamed)
    pending = not ends and (state.drop_pending or dropping)
    gone = last.get(Kind.DROP) or last.get(Kind.RENAMED_AWAY)
    dropped = "" if written or Kind.DEFINED in last else state.dropped or (gone.dataset if gone else "")

    barriers = [last[Kind.TRUNCATE]] if Kind.TRUNCATE in last else []
    if ends:
        barriers.append(Statement(Kind.DROP, dataset=(last.get(Kind.DROP) or last[Kind.WRITTEN]).dataset))
    filled = any(each.kind == Kind.WRITTEN and Flag.BARE not in each.flags for each in statements)
    emptied = "" if filled else state.emptied or (barriers[0].dataset if barriers else "")

    writers = _Writers(Lifecycle() if ends else state)
    for each in statements:
        if each.kind == Kind.WRITTEN and each.author:
            barriers += writers.write(instant, each)
    for each in statements:
        if each.kind == Kind.REPLACED:
            barriers += writers.redefine(instant, each)
    remembered = (tuple(writers.writes), tuple(sorted(writers.sharing)), writers.last_write)
    return Lifecycle(dropped, emptied, renamed, pending, *remembered, tuple((instant, it) for it in barriers))


class _Writers:
    """A replacement is a barrier only where another lane has written, so a table with one writer has none."""

    def __init__(self, state: Lifecycle) -> None:
        self.writes, self.sharing, self.last_write = list(state.writes), set(state.sharing), state.last_write

    def write(self, instant: int, write: Statement) -> list[Statement]:
        """The author is its lane's key. A lane that writes again after another's OVERWRITE shares the table with it."""
        lane, overwrites = write.author, Replacement.OVERWRITE in write.flags
        if (lane, False) in self.writes:
            since = self.writes[self.writes.index((lane, False)) :]
            if others := {other for other, overwrote in since if overwrote and other != lane}:
                self.sharing |= {lane, *others}
        marks = [(lane, True)] * overwrites + [(lane, False)]
        self.writes = [each for each in self.writes if each not in marks] + marks
        lanes = [each for each, overwrote in self.writes if not overwrote]
        if len(lanes) > MOST_WRITERS:
            self.writes = [each for each in self.writes if each[0] != lanes[0]]
            self.sharing.discard(lanes[0])
        self.last_write = instant, write
        exempt = self.sharing if overwrites and lane in self.sharing else {lane}
        if (overwrites or Replacement.CREATE in write.flags) and not exempt.issuperset(lanes):
            return [Statement(Kind.REPLACED, flags=tuple(sorted(exempt)), runs=write.runs)]
        return []

    def redefine(self, instant: int, definition: Statement) -> list[Statement]:
        """The contents, where given, are hashes of the columns' names."""
        creates = Replacement.CREATE in definition.flags
        certain = Replacement.IF_JUST_WRITTEN not in definition.flags
        if not self.last_write or instant - self.last_write[0] > (JUST_WRITTEN if certain else AT_ONCE):
            return [Statement(Kind.REPLACED)] if certain and self.writes else []
        write = self.last_write[1]
        if Replacement.REWRITE in write.flags:
            return []
        made_it = creates if Flag.UNCONFIRMED in write.flags else certain or write.content == definition.content
        return [Statement(Kind.REPLACED, author=write.author, runs=write.runs)] if made_it else []
