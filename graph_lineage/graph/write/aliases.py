"""What the names of one dataset share: the rules for their fields, and the fields themselves."""

from collections.abc import Iterable, Mapping

from graph_lineage.graph.write.datasets import DatasetChanges
from graph_lineage.graph.write.grouping import Grouping
from graph_lineage.graph.write.links import change_links
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims, FieldAliasClaims
from graph_lineage.model.fields import field_key
from graph_lineage.model.names import field_id, identity


class Groups:
    def __init__(self, space: Workspace, datasets: DatasetChanges) -> None:
        self._space = space
        space.claims.load(each.group for each in datasets.claims.values() if each.group)
        grouping = Grouping(space, *change_links(space, datasets))
        self.joined, self.members = grouping.moved, grouping.members
        for claims in datasets.claims.values():
            if claims.governed and claims.group:
                self._edit(claims.group).governed = True
        self.changed = self.joined | self._share_field_rules(datasets.claims.keys() | self.joined)

    def _edit(self, dataset_id: str) -> DatasetClaims:
        return self._space.claims.edit(dataset_id, DatasetClaims)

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

    def link_fields(self, added: Mapping[str, list[str]], split: Iterable[str]) -> None:
        """Of the fields that are one under several names, each points to the one with the lowest id."""
        space = self._space
        split_groups = {space.dataset(each).group for each in split} - {""}
        for group in split_groups:
            self._edit(group).generation += 1
        whole = self.joined.union(*map(self.members, split_groups))
        space.execute(
            "write/unlink_field_aliases", ids=[each for each in whole if space.group_of(each) in split_groups]
        )
        by_alias: dict[tuple[str, str], set[str]] = {}
        for member in whole | added.keys():
            claims = space.dataset(member)
            keys = (
                (field_key(it, claims.case_collisions) for it in claims.spellings) if member in whole else added[member]
            )
            for key in keys if claims.group else ():
                alias_id = identity("alias", claims.group, space.dataset(claims.group).generation, key)
                by_alias.setdefault((claims.group, alias_id), set()).add(field_id(member, key))
        space.claims.load(alias_id for _, alias_id in by_alias)
        for (_, alias_id), fields in by_alias.items():
            alias = space.claims.edit(alias_id, FieldAliasClaims)
            old = alias.target
            fields.update(filter(None, [old]))
            alias.target = min(fields)
            if old not in ("", alias.target):
                space.queue("move_field_aliases", id=old, target=alias.target)
            for each in fields - {alias.target}:
                space.queue("link_field_aliases", id=each, target=alias.target)
