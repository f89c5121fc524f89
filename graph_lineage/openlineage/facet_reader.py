"""Reads facets, remembering each by its content: the ten-thousandth identical facet costs one hash."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import orjson

from graph_lineage.model.facts import STORED_FACET, Document
from graph_lineage.model.memo import Memo, trimmed
from graph_lineage.model.secrets import may_hold_secret, redact_json, redact_text
from graph_lineage.openlineage.lenient import is_deleted, is_empty, members

Result = TypeVar("Result")

_LONGEST_INLINE = 512
_REMEMBERED_BYTES = 16_000_000


class FacetReader:
    def __init__(self) -> None:
        self._results: Memo[Hashable, tuple[Any]] = Memo(_REMEMBERED_BYTES)

    def remembered(self, content: bytes, context: Hashable, read: Callable[[], Result]) -> Result:
        known = self._results.get((content, context))
        if known is None:
            known = (read(),)
            self._results.put((trimmed(content), context), known, 300 + 3 * len(content))
        return cast(Result, known[0])

    def keep(self, facets: Any, documents: list[Document]) -> dict[str, str]:
        """Each facet as it is stored: raw, but for its secrets. Long ones are added to `documents`."""
        kept = {}
        for name, facet in members(facets).items():
            shown = redact_text(name)
            if is_deleted(facet):
                kept[shown] = ""
            elif not is_empty(facet):
                content = orjson.dumps(facet)
                kept[shown], document = self.remembered(content, name, lambda: _stored(name, facet))  # noqa: B023
                if document:
                    documents.append(document)
        return kept


def _stored(name: str, facet: Any) -> tuple[str, Document | None]:
    content = orjson.dumps(facet)
    if may_hold_secret(content) or may_hold_secret(name.encode()):
        [redacted] = redact_json({name: facet}).values()
        content = orjson.dumps(redacted)
    if len(content) <= _LONGEST_INLINE:
        return content.decode(), None
    document = Document.of(content)
    return STORED_FACET + document.id, document
