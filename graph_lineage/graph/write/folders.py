"""Symlinks between a table and its folder. One holds until it has ended and either end is used for another."""

from collections.abc import Iterator

from graph_lineage.graph.write.datasets import DatasetChanges, Mention
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims, FolderLink, UseClaims
from graph_lineage.model.identity import MOST_ENDS, Pair, are_two_tables, is_overwritten, is_reused, pair_of
from graph_lineage.model.mappings import Effect
from graph_lineage.model.merging import union
from graph_lineage.model.names import DatasetName, identity
from graph_lineage.model.systems import is_location, system_key
from graph_lineage.model.time import DAWN, instant_of


def _use_id(name: DatasetName) -> str:
    return identity("use", *system_key(name))


def _links_of(mention: Mention) -> list[tuple[DatasetName, DatasetName]]:
    """Each a folder and a table."""
    own = mention.facts.name
    return [(own, it.name) if is_location(own) else (it.name, own) for it in mention.facts.folder_links]


def _ended_by(mention: Mention, tables: list[DatasetName]) -> list[DatasetName]:
    """Other tables may share a folder, so a DROP that names the table ends the links of that one alone."""
    facts = mention.facts
    if mention.failed:
        return []
    if facts.lifecycle == Effect.DROP:
        return tables or [facts.name]
    return [facts.renamed_from] if facts.renamed_from and not facts.maybe_renamed else []


class FolderChanges:
    def __init__(self, space: Workspace, datasets: DatasetChanges) -> None:
        self._space, self._datasets = space, datasets
        self._due: set[str] = set()
        """The ids of the folders whose links have to be judged again."""

    def _use(self, name: DatasetName) -> UseClaims:
        return self._space.claims.edit(_use_id(name), UseClaims)

    def changed_links(self) -> Iterator[tuple[Pair, bool]]:
        """Each with whether it holds now."""
        space, mentions = self._space, self._datasets.mentions
        stated = [(each, link) for each in mentions if each.facts.aliases for link in _links_of(each)]
        ended = [
            (name, each)
            for each in mentions
            if each.facts.lifecycle or each.facts.renamed_from
            for name in _ended_by(each, [table for _, table in _links_of(each)])
        ]
        space.claims.load(map(_use_id, {*(name for _, link in stated for name in link), *(it for it, _ in ended)}))
        for mention, (folder, table) in stated:
            self._state(mention, folder, table)
        self._end(ended)
        self._due.update(each for each, claims in self._datasets.claims.items() if claims.is_table_folder)
        space.claims.load(self._due)
        named = (it.dataset_name for it in map(space.dataset, self._due) if it.is_table_folder)
        folders = {_use_id(each): each for each in named}
        space.claims.load(folders)
        links = [link for each in folders.values() for link in self._use(each).links.values()]
        space.claims.load(each for link in links for each in (link.folder.id, _use_id(link.table)))
        for folder in folders.values():
            yield from self._judge(self._use(folder))

    def _state(self, mention: Mention, folder: DatasetName, table: DatasetName) -> None:
        self._space.claims.edit(folder.id, DatasetClaims).is_table_folder = True
        link = self._use(folder).links.setdefault(f"{folder.id} {table.id}", FolderLink(folder, table))
        first, last, use = instant_of(min(mention.stamps)), instant_of(max(mention.stamps)), self._use(table)
        use.names = union(use.names, [table.id])
        if mention.facts.lifecycle != Effect.DROP:
            link.stated, use.latest = max(link.stated, last), max(use.latest, (last, folder.id))
            self._due.update(use.ended)
        elif not mention.failed:
            link.first_dropped, link.dropped = min(link.first_dropped, first), max(link.dropped, last)

    def _end(self, ended: list[tuple[DatasetName, Mention]]) -> None:
        space, tables = self._space, set[str]()
        for name, mention in ended:
            use = self._use(name)
            ends = use.ends if mention.facts.lifecycle == Effect.DROP or is_location(name) else use.renames
            ends[:] = sorted({*ends, *map(instant_of, mention.stamps)})[-MOST_ENDS:]
            self._due.update(link.folder.id for link in use.links.values())
            tables.update(use.names)
        space.claims.load(tables)
        self._due.update(other for _, other in space.execute("read/linked_names", ids=list(tables)))
        self._due.update(other for each in tables for other in space.dataset(each).unlinked)

    def _judge(self, folder: UseClaims) -> Iterator[tuple[Pair, bool]]:
        links = sorted(folder.links.values(), key=lambda link: link.stated, reverse=True)
        written = max(self._space.dataset(each.folder.id).written for each in links)
        for link in links:
            table, folder_id = self._use(link.table), link.folder.id
            rival = next((each.stated for each in links if are_two_tables(each.table, link.table)), DAWN)
            either = max(rival, table.latest[0] if table.latest[1] != folder_id else DAWN)
            ended = ((table.ends, either), (folder.ends, either), (table.renames, rival))
            reused = any(is_reused(link, *each) for each in ended)
            holds = not reused and not is_overwritten(link, written)
            if holds and max((link.dropped, *table.ends, *folder.ends)) > link.stated:
                table.ended = union(table.ended, [folder_id])
            elif not any(each.folder == link.folder for each in links if each is not link):
                table.ended = [each for each in table.ended if each != folder_id]
            if holds != link.holds:
                link.holds = holds
                yield pair_of(folder_id, link.table.id), holds
