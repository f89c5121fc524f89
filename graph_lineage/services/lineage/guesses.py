"""Hops across a gap, to the fields of the same name."""

from collections.abc import Iterable, Iterator

from graph_lineage.graph.read_blind_spots import absent_fields
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import When
from graph_lineage.services.lineage.gaps import Gap, gaps_from, gaps_into
from graph_lineage.services.lineage.nesting import family
from graph_lineage.services.lineage.nodes import GuessedFlow, Hop


def guessed_hops(
    session: ReadSession, fields: list[FieldView], when: When, stated: Iterable[Hop], *, backward: bool
) -> Iterator[Hop]:
    """None repeats a `stated` hop of the same job."""
    views = {field.dataset for field in fields}
    gaps = (gaps_into if backward else gaps_from)(session, views, when)
    ends = {end for view in views for gap in gaps[view] for end in (gap.source, gap.output) if end}
    if not ends:
        return
    absent = absent_fields(session, ends, when)
    known = {(hop.near, hop.far, hop.mapping.job) for hop in stated}
    for field in fields:
        for gap in gaps[field.dataset]:
            if gap.source is None or gap.source is gap.output:
                continue
            other = gap.source if backward else gap.output
            for far in _same_name_fields(field, other, gap):
                is_removed = far.key in absent[other].removed or field.key in absent[field.dataset].removed
                if not is_removed and (field, far, gap.mapping.job) not in known:
                    source, target = (far, field) if backward else (field, far)
                    yield Hop(field, far, gap.mapping, GuessedFlow(gap.source.name, source.name, target.name))


def _same_name_fields(field: FieldView, other: DatasetView, gap: Gap) -> list[FieldView]:
    """The field of the same name. Failing that, those of its children's names, or of its nearest parent's."""
    _, members, parents = family(field)
    alike = {it: far for it in members if (far := other.known_field(it.name)) and gap.may_copy(it.name)}
    if field in alike:
        return [alike[field]]
    children = [far for it, far in alike.items() if it not in parents]
    # A parent whose children are known, and do not include this one, holds only siblings.
    return children or [far for far in alike.values() if not other.catalog.descendants(far.key)][:1]
