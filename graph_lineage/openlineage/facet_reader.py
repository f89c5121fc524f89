"""Reads facets, remembering each by its content: the ten-thousandth identical facet costs one hash."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar, cast

import orjson

from graph_lineage.model.documents import Document, trimmed
from graph_lineage.model.facts import WRITER_FACET, Facet
from graph_lineage.model.reports import DELETED, Report
from graph_lineage.model.secrets import is_secret_name, may_hold_secret, redact_json, redact_text
from graph_lineage.openlineage import assertions
from graph_lineage.util.lenient import is_deleted, is_empty, members, objects, text
from graph_lineage.util.memo import Memo

Result = TypeVar("Result")

_SUMMARIES = {
    "datasetType": ("datasetType", "subType"),
    "documentation": ("description",),
    "sql": ("query",),
    WRITER_FACET: ("name",),
}
_REMEMBERED_BYTES = 6_000_000


class FacetReader:
    def __init__(self) -> None:
        self._results: Memo[Hashable, tuple[Any]] = Memo(_REMEMBERED_BYTES)

    def remembered(self, content: bytes, context: Hashable, read: Callable[[], Result]) -> Result:
        known = self._results.get((content, context))
        if known is None:
            known = (read(),)
            self._results.put((trimmed(content), context), known, 300 + 3 * len(content))
        return cast(Result, known[0])

    def keep(self, facets: Any, documents: list[Document]) -> dict[str, Facet]:
        """Adds each facet to `documents` as it is stored: raw, but for its secrets."""
        kept = {}
        for name, facet in members(facets).items():
            shown = redact_text(name)
            if is_deleted(facet):
                kept[shown] = Facet()
            elif not is_empty(facet):
                content = orjson.dumps(facet)
                kept[shown], document = self.remembered(content, name, partial(_stored, name, facet, content))
                documents.append(document)
        return kept

    def reports(self, facets: dict[str, Any], documents: list[Document]) -> dict[str, Report]:
        """Like `keep`, for the facets that are about one run's use of a dataset."""
        found = {}
        for name, facet in self.keep(facets, documents).items():
            if not facet.id:
                documents.append(DELETED)
            found[name] = Report(facet.id or DELETED.id)
            if facet.id and name in assertions.FACETS:
                read = partial(assertions.read_assertions, facets[name])
                found[name] = Report(facet.id, self.remembered(orjson.dumps(facets[name]), ("assertions",), read))
        return found


def _stored(name: str, facet: Any, content: bytes) -> tuple[Facet, Document]:
    if may_hold_secret(content) or is_secret_name(name, anywhere=True):
        [facet] = redact_json({name: facet}).values()
        content = orjson.dumps(facet)
    document = Document.of(content)
    return Facet(document.id, summary_of(name, facet)), document


def summary_of(name: str, facet: Any) -> tuple[str, ...]:
    if name == "ownership":
        return tuple(filter(None, (text(each.get("name")) for each in objects(members(facet).get("owners")))))
    return tuple(text(members(facet).get(key)) for key in _SUMMARIES.get(name, ()))
