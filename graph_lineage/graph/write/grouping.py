"""Linked names form a group, and one of them keeps the timelines of all. Groups join, and may split again."""

from collections.abc import Iterable

from graph_lineage.graph.write.links import load_links
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.identity import Pair, groups_of, pair_of
from graph_lineage.model.statements import Topic
from graph_lineage.model.timelines import Interval


class Grouping:
    def __init__(self, space: Workspace, gained: set[Pair], to_regroup: set[Pair]) -> None:
        self._space = space
        self._stored: dict[str, list[str]] = {}
        self._merged_into: dict[str, str] = {}
        self.moved: set[str] = set()
        """The names that were alone, in another group or in one that has split before this batch."""
        space.claims.load(space.group_of(each) for pair in gained | to_regroup for each in pair)
        to_regroup |= {pair for pair in gained if any(space.dataset(space.group_of(it)).constrained for it in pair)}
        regrouped = self._regroup(to_regroup, gained | to_regroup) if to_regroup else set()
        for one, other in sorted(pair for pair in gained if pair[0] not in regrouped):
            space.queue("link_aliases", id=one, other=other)
            self._join(self._root(one), self._root(other))
        self._move_joined()

    def members(self, group: str) -> set[str]:
        self._load_members([group])
        members = {*self._stored[group], *(each for each in self.moved if self._space.group_of(each) == group)}
        self._space.claims.load(members)
        return members

    def _load_members(self, groups: Iterable[str]) -> None:
        missing = {each: [each] for each in groups if each not in self._stored}
        shared = [each for each in missing if self._space.dataset(each).group and not self._space.claims.is_new(each)]
        for group, member in self._space.execute("read/members", ids=shared):
            missing[group] += [member] * (member != group)
        self._stored.update(missing)

    def _edit(self, dataset_id: str) -> DatasetClaims:
        return self._space.claims.edit(dataset_id, DatasetClaims)

    def _root(self, dataset_id: str) -> str:
        root = self._space.group_of(dataset_id)
        while root in self._merged_into:
            root = self._merged_into[root]
        return root

    def _weight(self, group: str) -> tuple[int, bool]:
        """The smaller group moves, so a name moves only a few times however long a chain of aliases grows."""
        return self._space.dataset(group).group_size, not self._space.claims.is_new(group)

    def _join(self, one: str, other: str) -> None:
        if one != other:
            smaller, larger = sorted((one, other), key=self._weight)
            self._merged_into[smaller] = larger
            self._edit(larger).group_size += self._edit(smaller).group_size
            self._edit(larger).governed |= self._edit(smaller).governed

    def _move_joined(self) -> None:
        space, roots = self._space, {each: self._root(each) for each in self._merged_into}
        self._load_members(roots)
        owners = {member: root for group, root in roots.items() for member in self._stored[group]}
        owners.update((root, root) for root in roots.values() if not space.dataset(root).group)
        self._move(owners)
        for member, root in owners.items():
            self._edit(member).group = root

    def _move(self, owners: dict[str, str]) -> None:
        """Take each name's entries to the timelines of its new owner."""
        space = self._space
        space.claims.load(owners)
        space.execute("write/unlink_field_aliases", ids=[each for each in owners if space.dataset(each).group])
        left = {space.group_of(each) for each, owner in owners.items() if owner != space.group_of(each)}
        for timeline in space.timelines.all_of(left):
            for entry in timeline.entries(Interval()) if timeline.topic not in Topic.DERIVED else ():
                if (owner := owners[entry.statement.dataset]) != timeline.owner:
                    space.timelines.set(owner, timeline.name, entry)
                    if owners[timeline.owner] == timeline.owner:
                        space.timelines.set(timeline.owner, timeline.name, entry, present=False)
        space.timelines.retire({each for each in left if owners[each] != each})
        self.moved.update(owners)

    def _regroup(self, to_regroup: set[Pair], changed: set[Pair]) -> set[str]:
        """Work out anew the groups that these pairs can bear on, and give their names."""
        space = self._space
        names, pairs = self._reach({each for pair in to_regroup for each in pair}, changed)
        stored = {pair_of(*row) for row in space.execute("read/linked_names", ids=list(names))}
        links = {pair: it for pair, it in load_links(space, pairs | stored).items() if it.reasons or it.decision}
        groups = groups_of(names, links)
        group_of = {each: group for group in groups for each in group}
        linked = {pair for pair, link in links.items() if link.joins and pair[1] in group_of[pair[0]]}
        space.execute("write/unlink_aliases", rows=[{"id": one, "other": other} for one, other in stored - linked])
        for one, other in linked - stored:
            space.queue("link_aliases", id=one, other=other)
        unlinked: dict[str, list[str]] = {each: [] for each in names}
        for one, other in sorted(links.keys() - linked):
            unlinked[one].append(other)
            unlinked[other].append(one)
        for each, others in unlinked.items():
            self._edit(each).unlinked = others
        self._replace([each for each in groups if each != set(self._stored[space.group_of(min(each))])])
        for group in groups:
            self._edit(space.group_of(min(group))).constrained = any(unlinked[each] for each in group)
        return names

    def _reach(self, start: set[str], changed: set[Pair]) -> tuple[set[str], set[Pair]]:
        """The names that any link leads to, with the pairs among them that may have no SAME_AS."""
        space, names, pairs = self._space, set[str](), set[Pair]()
        while start:
            space.claims.load(start)
            space.claims.load(groups := set(map(space.group_of, start)))
            self._load_members(groups)
            space.claims.load(found := {each for group in groups for each in self._stored[group]})
            names |= found
            pairs.update(pair_of(each, other) for each in found for other in space.dataset(each).unlinked)
            pairs.update(pair for pair in changed if not found.isdisjoint(pair))
            start = {each for pair in pairs for each in pair} - names
        return names, pairs

    def _replace(self, groups: list[set[str]]) -> None:
        space, by_owner = self._space, {}
        for group in groups:
            # A name that keeps timelines already goes on keeping them.
            owner = max(sorted(group), key=lambda each: (space.group_of(each) == each, self._weight(each)))
            by_owner[owner] = group, any(space.dataset(space.group_of(each)).governed for each in group)
        self._move({each: owner for owner, (group, _) in by_owner.items() for each in group})
        for owner, (group, governed) in by_owner.items():
            for claims in map(self._edit, group):
                claims.group, claims.constrained = owner if len(group) > 1 else "", False
                claims.case_collisions, claims.flat = claims.own_case_collisions, claims.own_flat
            claims, self._stored[owner] = self._edit(owner), sorted(group)
            claims.group_size, claims.governed, claims.generation = len(group), governed, claims.generation + 1
