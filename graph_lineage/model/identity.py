"""Which names are one dataset: the links that spellings and folders give, and the groups that links make."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from itertools import pairwise

from graph_lineage.model.claims import DatasetClaims, FolderLink, LinkClaims
from graph_lineage.model.names import DatasetName, identity
from graph_lineage.model.systems import exact_key, folded_key, folds_case

Pair = tuple[str, str]
"""The ids of two names, the lower first."""

MOST_ENDS = 8


class Reason(IntEnum):
    """Why two names are linked. Where an admin has kept two apart, the weakest link between them gives way."""

    SPELLING = 0
    CASE = 1
    MOUNT = 2
    SYMLINK = 3


def pair_of(one: str, other: str) -> Pair:
    return (one, other) if one < other else (other, one)


def spellings_id(name: DatasetName) -> str:
    return identity("spellings", *folded_key(name))


def spelling_links(names: Mapping[str, DatasetClaims]) -> set[tuple[str, str, int]]:
    """Each a pair with its reason, among names that have one folded key."""
    alike: dict[DatasetName, list[str]] = {}
    for each in sorted(names):
        alike.setdefault(exact_key(names[each].dataset_name), []).append(each)
    links = {(*pair, Reason.SPELLING.value) for ids in alike.values() for pair in pairwise(ids)}
    if any(each.listed_with_other_case for each in names.values()):
        return links
    # Where the system minds case, only a producer that ignores it can have meant another spelling.
    loose = {each for each, claims in names.items() if claims.ignores_case and not claims.strict}
    strict = [key for key, ids in alike.items() if not folds_case(key) and not loose.issuperset(ids)]
    meant = strict if len(strict) == 1 else [key for key in strict if key.name.islower()]
    joined = sorted(ids[0] for key, ids in alike.items() if key in meant or key not in strict)
    return links | {(*pair, Reason.CASE.value) for pair in pairwise(joined)}


def is_reused(link: FolderLink, ends: list[int], rival: int) -> bool:
    """Whether the link ended before `rival`, the instant at which its folder or its table was linked to another.

    `ends` are the last few times that the table, or the folder, was dropped or renamed away.
    """
    forgotten = len(ends) >= MOST_ENDS and link.stated < min(ends[0], rival)
    return forgotten or any(link.stated < end <= rival for end in (*ends, link.dropped))


def is_overwritten(link: FolderLink, written: int) -> bool:
    """A table that has come back to its folder before is expected back, so its files may be written first."""
    return link.stated < link.first_dropped <= link.dropped < written


def are_two_tables(one: DatasetName, other: DatasetName) -> bool:
    """Two catalogues may know one table, each under a prefix of its own."""
    keys = folded_key(one), folded_key(other)
    if keys[0].namespace == keys[1].namespace:
        return keys[0] != keys[1]
    return len({tuple(key.name.lower().replace("/", ".").split(".")[-2:]) for key in keys}) > 1


def groups_of(names: Iterable[str], links: Mapping[Pair, LinkClaims]) -> list[set[str]]:
    """An admin's decisions count first, the latest first. No later link may join what one has kept apart."""
    groups = {each: {each} for each in names}
    decided = sorted(((link.decision, pair) for pair, link in links.items() if link.decision), reverse=True)
    stated = sorted((min(link.reasons), pair) for pair, link in links.items() if link.reasons and not link.decision)
    apart: list[Pair] = []
    for pair in (*(pair for _, pair in decided), *(pair for _, pair in stated)):
        small, large = sorted((groups[each] for each in pair), key=len)
        if small is large:
            continue
        if not links[pair].joins:
            apart.append(pair)
        elif not any((a in small and b in large) or (b in small and a in large) for a, b in apart):
            large |= small
            groups.update(dict.fromkeys(small, large))
    return list({id(each): each for each in groups.values()}.values())
