"""The members of structs: those that a schema lists, and those that a query puts together."""

import re
from collections.abc import Iterable

from graph_lineage.sql.origins import NO_DATASET, Origin, Origins, Step, Use, through, unknown

ANY_MEMBERS = ("*",)
"""Where no schema says which members a column has."""

_CHILD = re.compile(r"(?:\[\])*\.([^.]+)")
CONSTANT = unknown("")
"""Holds the place of a member that no column feeds."""
_DEEPEST = 8
"""A recursive query could nest structs for ever."""


def below(path: str, paths: Iterable[str]) -> tuple[str, ...]:
    """What follows `path` in the paths of its members."""
    return tuple(other[len(path) :] for other in paths if other.startswith((f"{path}.", f"{path}[")))


def packed(columns: Iterable[tuple[str, Origins]]) -> Origins:
    """A struct of these members."""
    return frozenset(
        origin._replace(
            slot=((at, name), *origin.slot[:_DEEPEST]), members=origin.members * (not origin.slot[_DEEPEST:])
        )
        for at, (name, origins) in enumerate(columns)
        for origin in origins or CONSTANT
    )


def elements(origins: Origins) -> Origins:
    """An element of an array, which has the members that the array's structs have."""
    return through(origins, Step(Use.TRANSFORMATION, keeps_members=True))


def member(origins: Origins, *path: str) -> Origins:
    """The nested field, where one is known. Otherwise it is a part of the whole value, as of a JSON document."""
    for name in path:
        # By position, since structs in one column may differ in their names.
        places = {it.slot[0][0] for it in origins if it.slot and it.slot[0][1].casefold() == name.casefold()}
        origins = frozenset(
            origin._replace(slot=origin.slot[1:]) if origin.slot and places else _stored_member(origin, name)
            for origin in origins
            if not (origin.slot and places) or origin.slot[0][0] in places
        )
    return origins


def member_names(origins: Origins) -> list[str]:
    """In order. None where they are not known."""
    if slots := sorted({origin.slot[0] for origin in origins if origin.slot}):
        return list(dict(slots).values())
    listed = (_children(origin) for origin in sorted(origins) if origin.use.direct and origin.dataset != NO_DATASET)
    return list(next(filter(None, listed), ()))


def _children(origin: Origin) -> dict[str, str]:
    return {match[1]: path for path in origin.members if (match := _CHILD.fullmatch(path))}


def _stored_member(origin: Origin, name: str) -> Origin:
    if not origin.slot:
        if origin.members == ANY_MEMBERS and origin.use is Use.IDENTITY and origin.field.count(".") < _DEEPEST:
            return origin._replace(field=f"{origin.field}.{name}")
        for child, path in _children(origin).items():
            if child.casefold() == name.casefold():
                return origin._replace(field=origin.field + path, members=below(path, origin.members))
    return origin._replace(use=max(origin.use, Use.TRANSFORMATION), members=(), slot=())
