"""Finds the start of a question, or says what might have been meant."""

from difflib import get_close_matches

from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.search import search
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import NotFound
from graph_lineage.model.names import DatasetName
from graph_lineage.services.lineage.renames import inherited_field

_SUGGESTIONS = 5
_LONGEST_QUOTED = 200


def find_field(session: ReadSession, dataset: DatasetName, name: str) -> FieldView | None:
    view = session.dataset(dataset)
    return inherited_field(session, view, name) if view else None


def require_dataset(session: ReadSession, name: DatasetName) -> DatasetView:
    if view := session.dataset(name):
        return view
    text = name.name[-_LONGEST_QUOTED:]
    # A slip spoils one end of a name, so each end is tried by itself.
    parts = dict.fromkeys((text, text.rpartition(".")[2], text[: len(text) // 2], text[len(text) // 2 :]))
    hits = (hit for part in parts for hit in search(session, part, 50))
    names = {hit.name: hit for hit in hits if isinstance(hit, DatasetView)}
    if name in names:  # It was written between the two reads.
        return names[name]
    ranked = get_close_matches(
        text.casefold(), {each.name[-_LONGEST_QUOTED:].casefold() for each in names}, _SUGGESTIONS, 0.3
    )
    alike = [each for close in ranked for each in names if each.name[-_LONGEST_QUOTED:].casefold() == close]
    raise NotFound(
        f"no dataset {name.name[:_LONGEST_QUOTED]!r} in namespace {name.namespace[:_LONGEST_QUOTED]!r}",
        [each.name if each.namespace == name.namespace else f"{each.name} (in {each.namespace})" for each in alike][
            :_SUGGESTIONS
        ],
    )


def require_field(session: ReadSession, dataset: DatasetName, name: str) -> FieldView:
    view = require_dataset(session, dataset)
    if field := inherited_field(session, view, name):
        return field
    names = {key.casefold()[:_LONGEST_QUOTED]: shown for key, shown in view.catalog.names.items()}
    close = (
        get_close_matches(name.casefold()[:_LONGEST_QUOTED], names, _SUGGESTIONS, 0.4) or sorted(names)[:_SUGGESTIONS]
    )
    message = f"dataset {view.name.name[:_LONGEST_QUOTED]!r} has no field {name[:_LONGEST_QUOTED]!r}"
    raise NotFound(message, [names[each] for each in close])
