"""Why each pair of names is linked: by spelling, a mount, a symlink or an admin's decision."""

from collections.abc import Iterable, Iterator

from graph_lineage.graph.write.datasets import DatasetChanges
from graph_lineage.graph.write.folders import FolderChanges
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import LinkClaims, SpellingsClaims
from graph_lineage.model.identity import Pair, Reason, pair_of, spelling_links, spellings_id
from graph_lineage.model.names import DatasetName, identity
from graph_lineage.model.systems import exact_key, folded_key, is_location

_Change = tuple[Pair, int, bool]
"""A pair, a reason, and whether that holds now."""
_MOST_MEANINGS = 8


def load_links(space: Workspace, pairs: Iterable[Pair]) -> dict[Pair, LinkClaims]:
    ids = {pair: identity("link", *pair) for pair in pairs}
    space.claims.load(ids.values())
    return {pair: space.claims.edit(each, LinkClaims) for pair, each in ids.items()}


def change_links(space: Workspace, datasets: DatasetChanges) -> tuple[set[Pair], set[Pair]]:
    """The pairs that have only gained a reason, and those that lost one or were decided."""
    changes = [*_spellings(space, datasets), *_symlinks(space, datasets), *_mounts(space, datasets)]
    decisions = [(pair_of(it.one.id, it.other.id), (stamp, not it.same)) for stamp, it in datasets.decisions]
    links = load_links(space, {pair for pair, _, _ in changes} | {pair for pair, _ in decisions})
    gained, to_regroup = set[Pair](), set[Pair]()
    for pair, reason, holds in changes:
        link = links[pair]
        if holds != (reason in link.reasons):
            link.reasons = sorted({*link.reasons} ^ {reason})
            (gained if holds else to_regroup).add(pair)
    separated = {pair: links[pair].separates for pair, _ in decisions}
    for pair, decision in decisions:
        links[pair].decision = max(decision, links[pair].decision or decision)
        to_regroup.add(pair)
    for (one, other), was_separated in separated.items():
        if links[one, other].separates != was_separated:
            space.queue("unlink_distinct" if was_separated else "link_distinct", id=one, other=other)
            space.changed.update((one, other))
    space.claims.load(each for pair in gained | to_regroup for each in pair)
    return gained - to_regroup, to_regroup


def _spellings(space: Workspace, datasets: DatasetChanges) -> Iterator[_Change]:
    by_key: dict[DatasetName, list[str]] = {}
    for each in datasets.respelled:
        by_key.setdefault(folded_key(space.dataset(each).dataset_name), []).append(each)
    ids = {key: spellings_id(key) for key in by_key}
    meanings = [(spellings_id(sent), meant.id) for sent, meant in datasets.abbreviations]
    space.claims.load([*ids.values(), *(key.id for key in by_key), *(each for each, _ in meanings)])
    for spellings, meant in meanings:
        claims = space.claims.edit(spellings, SpellingsClaims)
        claims.meanings = sorted({*claims.meanings, meant})[:_MOST_MEANINGS]
    for key, names in by_key.items():
        if names == [key.id] and space.claims.is_new(ids[key]):
            continue
        claims = space.claims.edit(ids[key], SpellingsClaims)
        claims.names = sorted({*claims.names, *names} - {key.id})
        space.claims.load(claims.names)
        plain = [key.id] if key.id in datasets.claims or not space.claims.is_new(key.id) else []
        links = spelling_links({each: space.dataset(each) for each in (*claims.names, *plain)})
        yield from (((link[0], link[1]), link[2], link in links) for link in links ^ set(claims.links))
        claims.links = sorted(links)


def _symlinks(space: Workspace, datasets: DatasetChanges) -> Iterator[_Change]:
    for mention in datasets.mentions:
        for name, _, mount in mention.facts.aliases:
            if not mount and is_location(name) == is_location(mention.facts.name):
                yield pair_of(name.id, mention.facts.name.id), Reason.SYMLINK.value, True
    for pair, holds in FolderChanges(space, datasets).changed_links():
        yield pair, Reason.SYMLINK.value, holds


def _mounts(space: Workspace, datasets: DatasetChanges) -> Iterator[_Change]:
    """A path that has stood for two addresses, as in two workspaces, is linked to neither."""
    mounts = {(it.name.id, each.facts.name.id) for each in datasets.mentions for it in each.facts.aliases if it.mount}
    for path, address in mounts:
        datasets.claims[path].mounts = sorted({*datasets.claims[path].mounts, address})
    for path in {path for path, _ in mounts}:
        space.claims.load(addresses := datasets.claims[path].mounts)
        holds = len({exact_key(space.dataset(each).dataset_name) for each in addresses}) == 1
        yield from ((pair_of(path, each), Reason.MOUNT.value, holds) for each in addresses)
