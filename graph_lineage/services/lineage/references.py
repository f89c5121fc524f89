"""The statements that name a column without using it. No lineage leads to them, yet dropping the column breaks them."""

from collections.abc import Collection, Iterator

from graph_lineage.graph.read_lineage import references, writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import When
from graph_lineage.services.lineage.nesting import family


def referring_writes(
    session: ReadSession, fields: Collection[FieldView], when: When
) -> Iterator[tuple[FieldView, StoredMapping]]:
    """Those that count at the time, and name one of these fields, a part of it or the struct that holds it."""
    named = references(session, {field.dataset for field in fields})
    readers = writes(session, [view for view, found in named.items() if found], when, backward=False)
    for field in (each for each in fields if named[each.dataset]):
        ids = {mapping for each in family(field)[1] for mapping in named[field.dataset].get(each, ())}
        in_force = readers[field.dataset]
        yield from ((field, it) for it in dict.fromkeys((*in_force.fields, *in_force.inputs)) if it.id in ids)
