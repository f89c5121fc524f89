"""All the fields that carry a tag, or inherit it."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from graph_lineage.graph.materialized import View, materialized
from graph_lineage.graph.paging import Page, page_of
from graph_lineage.graph.read_catalog import tagged_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.time import NOW, At
from graph_lineage.model.words import Words
from graph_lineage.services.access.tags import carries_tags, holders, own_tags, place_of
from graph_lineage.services.lineage.closure import Closures
from graph_lineage.services.lineage.walker import Direction

_Listed = tuple[str, str, str, str]
"""A field's place, and its dataset's id."""


class TagQuestion(NamedTuple):
    key: str
    value: str | None
    at: At
    inherited: bool

    def datasets(self, session: ReadSession, _among: object) -> list[str]:
        return tagged_datasets(session, self.key, self.value, self.at)

    def search(self, session: ReadSession, ids: list[str]) -> dict[str, list[_Listed]]:
        """All under the first id, since a group is only ever searched from again as a whole."""
        named, instant = session.datasets(ids), self.at.instant
        views = {named[each] for each in ids}
        session.describer.load_tags(views, instant)
        found: Iterable[FieldView] = [
            field
            for view in views
            for field, tags in own_tags(session, view, instant).items()
            if any(tag.key == self.key and self.value in (None, tag.value) for tag in tags)
        ]
        if self.inherited:
            found = Closures(session, self.at).of(found, Direction.FORWARD, carries_tags)
        fields = holders(found)
        session.describer.load_states((field.dataset for field in fields), instant)
        live = (it for it in fields if not session.describer.is_dropped(it.dataset, instant))
        return {ids[0]: sorted((*place_of(it), it.dataset.id) for it in live)}


def tagged_fields(
    session: ReadSession, question: TagQuestion, words: Words, first: int, after: str | None
) -> tuple[Page[FieldView], int]:
    """A page by name, and how many there are. A dropped dataset still passes its tags on, but is left out itself."""

    def load() -> list[_Listed]:
        view = View(question if question.at == NOW else None, question.search, question.datasets)
        return list(dict.fromkeys(sorted(chain.from_iterable(materialized(session, view).values()))))

    listed = session.once(question, load)
    if words:
        listed = [it for it in listed if words.match(it[0], f"{it[1]}.{it[2]}")]
    page = page_of(listed, lambda it: it[:3], first, after, ("", "", ""))
    views = session.datasets(it[3] for it in page.items)
    return Page([views[each].field(name) for _, _, name, each in page.items], page.next), len(listed)
