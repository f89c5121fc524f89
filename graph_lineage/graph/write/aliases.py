"""Names that symlinks join. They form a group, and one of them keeps the timelines of all."""

from collections.abc import Iterable, Mapping

from graph_lineage.graph.write.datasets import DatasetChanges
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims, FieldAliasClaims
from graph_lineage.model.fields import field_key
from graph_lineage.model.names import field_id, identity


class Groups:
    def __init__(self, space: Workspace, datasets: DatasetChanges) -> None:
        self._space = space
        self._heirs: dict[str, str] = {}
        self._stored: dict[str, list[str]] = {}
        self.joined: set[str] = set()
        """The names that were alone or in another group before this batch."""
        space.claims.load(each.group for each in datasets.claims.values() if each.group)
        pairs = {(each.facts.name.id, alias.name.id) for each in datasets.mentions for alias in each.facts.aliases}
        for one, other in sorted({(min(pair), max(pair)) for pair in pairs}):
            space.queue("link_aliases", id=one, other=other)
            self._join(self._root(one), self._root(other))
        self._move_members()
        for claims in datasets.claims.values():
            if claims.governed and claims.group:
                self._edit(claims.group).governed = True
        self.changed = self.joined | self._share_field_rules(datasets.claims.keys() | self.joined)

    def _edit(self, dataset_id: str) -> DatasetClaims:
        return self._space.claims.edit(dataset_id, DatasetClaims)

    def _root(self, dataset_id: str) -> str:
        root = self._space.group_of(dataset_id)
        while root in self._heirs:
            root = self._heirs[root]
        return root

    def _join(self, one: str, other: str) -> None:
        """The smaller group moves, so a name moves only a few times however long a chain of aliases grows."""
        if one != other:
            is_new = self._space.claims.is_new
            smaller, larger = sorted((one, other), key=lambda it: (self._edit(it).group_size, not is_new(it)))
            self._heirs[smaller] = larger
            self._edit(larger).group_size += self._edit(smaller).group_size
            self._edit(larger).governed |= self._edit(smaller).governed

    def _move_members(self) -> None:
        space, heirs = self._space, {each: self._root(each) for each in self._heirs}
        self._load_members(heirs)
        moved = {member: heir for group, heir in heirs.items() for member in self._stored[group]}
        moved.update((heir, heir) for heir in heirs.values() if not space.dataset(heir).group)
        space.claims.load(moved)
        space.execute("write/unlink_field_aliases", ids=[each for each in moved if space.dataset(each).group])
        for member, heir in moved.items():
            self._edit(member).group = heir
        self.joined.update(moved)
        space.timelines.merge(heirs)

    def _share_field_rules(self, touched: Iterable[str]) -> set[str]:
        """Spellings that are two fields under one name are two under all. So too for names that do not nest."""
        space, changed = self._space, set[str]()
        groups: dict[str, set[str]] = {}
        for member in touched:
            if group := space.dataset(member).group:
                groups.setdefault(group, {group}).add(member)
        for group, members in groups.items():
            collisions = sorted({name for each in members for name in space.dataset(each).case_collisions})
            flat = sorted({name for each in members for name in space.dataset(each).flat})
            before = space.claims.before(group, DatasetClaims)
            shared = (before.case_collisions, before.flat) if before else ([], [])
            for member in members if shared == (collisions, flat) else self.members(group):
                if (space.dataset(member).case_collisions, space.dataset(member).flat) != (collisions, flat):
                    claims = self._edit(member)
                    claims.case_collisions, claims.flat = collisions, flat
                    changed.add(member)
        return changed

    def _load_members(self, groups: Iterable[str]) -> None:
        missing = {each: [each] for each in groups if each not in self._stored}
        shared = [each for each in missing if self._space.dataset(each).group and not self._space.claims.is_new(each)]
        for group, member in self._space.execute("read/members", ids=shared):
            missing[group] += [member] * (member != group)
        self._stored.update(missing)

    def members(self, group: str) -> set[str]:
        self._load_members([group])
        members = {*self._stored[group], *(each for each in self.joined if self._space.group_of(each) == group)}
        self._space.claims.load(members)
        return members

    def link_fields(self, added: Mapping[str, list[str]], split: Iterable[str]) -> None:
        """Of the fields that are one under several names, each points to the one with the lowest id."""
        space = self._space
        redrawn = {space.dataset(each).group for each in split} - {""}
        whole = self.joined.union(*map(self.members, redrawn))
        space.execute("write/unlink_field_aliases", ids=[each for each in whole if space.group_of(each) in redrawn])
        arrivals: dict[tuple[str, str], set[str]] = {}
        for member in whole | added.keys():
            claims = space.dataset(member)
            keys = (
                (field_key(it, claims.case_collisions) for it in claims.spellings) if member in whole else added[member]
            )
            for key in keys if claims.group else ():
                arrivals.setdefault((claims.group, identity("alias", claims.group, key)), set()).add(
                    field_id(member, key)
                )
        space.claims.load(alias_id for _, alias_id in arrivals)
        for (group, alias_id), fields in arrivals.items():
            alias = space.claims.edit(alias_id, FieldAliasClaims)
            old = "" if group in redrawn else alias.target
            fields.update(filter(None, [old]))
            alias.target = min(fields)
            if old not in ("", alias.target):
                space.queue("move_field_aliases", id=old, target=alias.target)
            for each in fields - {alias.target}:
                space.queue("link_field_aliases", id=each, target=alias.target)
