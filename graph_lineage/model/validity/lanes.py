"""What one job, or one line of definitions, has in force in one dataset."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct, structs

from graph_lineage.model.timelines import Statement
from graph_lineage.model.validity import Flag, Kind

MOST_PARENTS = 16
"""A run joins its siblings only if fewer other parent runs have written since. Airflow runs so many at once."""

_PARTS = (Flag.FIELDS, Flag.INPUTS)


class Lane(Struct, frozen=True, omit_defaults=True):
    writes: tuple[Statement, ...] = ()
    """Oldest first: those in force, and those that a late sibling would bring back. Siblings have the same author."""
    outranked: tuple[tuple[int, str, str], ...] = ()
    """Set for one step: the instant, mapping and part of each write that lost to another of the same instant."""

    def parts(self) -> set[tuple[str, str]]:
        """Each mapping in force, with whether it gives the field edges or the dataset edges."""
        return {(each.content, part) for part in _PARTS for each in _giving(self.writes, part)}

    def outcome(self) -> object:
        """What the graph shows of it."""
        return self.parts(), self.outranked


def _giving(writes: Sequence[Statement], part: str) -> list[Statement]:
    """The latest write that states this part, and its siblings. So a run with no column lineage leaves field edges."""
    stating = [each for each in writes if part in each.flags]
    parent = stating[-1].author if stating else ""
    return [each for each in stating if each.author == parent] if parent else stating[-1:]


def is_exempt(barrier: Statement, key: str) -> bool:
    """A replacement lists, as its flags, the keys of the lanes that it does not end."""
    return barrier.kind == Kind.REPLACED and key in barrier.flags


def lane_rule(key: str, state: Lane, instant: int, statements: Sequence[Statement]) -> Lane:
    """A write survives a barrier of its own instant. A definition's barrier names the lane that made the table."""
    held, writes = state.writes, [each for each in statements if each.content]
    for barrier in statements:
        if not barrier.content and not is_exempt(barrier, key) and barrier.author != key:
            held = tuple(each for each in _in_force(held) if _survives(each, barrier))
    for write in writes:
        held = _after(held, structs.replace(write, dataset=""))
    if any(each.kind == Kind.REPLACED and each.author == key for each in statements):
        held = tuple(map(_confirmed, held))
    if len(writes) < 2:
        return Lane(held)
    stated = {(each.content, part) for each in writes for part in _PARTS if part in each.flags}
    return Lane(held, tuple((instant, *each) for each in sorted(stated - state.parts() - Lane(held).parts())))


def _survives(write: Statement, barrier: Statement) -> bool:
    """A run that goes on writes more rows, and runs under one root make a table together."""
    return barrier.kind != Kind.DROP and (Flag.OPEN in write.flags or not set(write.runs).isdisjoint(barrier.runs))


def _in_force(writes: Sequence[Statement]) -> Iterator[Statement]:
    """Each with only the parts that it gives."""
    giving = {part: set(_giving(writes, part)) for part in _PARTS}
    for each in writes:
        lost = [part for part in _PARTS if each not in giving[part]]
        if len(lost) < len(_PARTS):
            yield structs.replace(each, flags=tuple(flag for flag in each.flags if flag not in lost))


def _after(held: Iterable[Statement], write: Statement) -> tuple[Statement, ...]:
    if write.kind == Kind.DEFINED:
        return (write,)
    # A rename that is stated again stays confirmed meanwhile.
    same = (write.content, write.author, Flag.UNCONFIRMED in write.flags)
    writes = [each for each in held if (each.content, each.author, Flag.UNCONFIRMED in each.flags) != same] + [write]
    parents = list(dict.fromkeys(each.author for each in reversed(writes) if each.author))[:MOST_PARENTS]
    fields = _giving(writes, Flag.FIELDS)[-1:]
    parents += [each.author for each in fields if each.author]
    return tuple(each for each in writes if each is write or each.author in parents or each in fields)


def _confirmed(write: Statement) -> Statement:
    return structs.replace(write, flags=tuple(Flag.FIELDS if it == Flag.UNCONFIRMED else it for it in write.flags))
