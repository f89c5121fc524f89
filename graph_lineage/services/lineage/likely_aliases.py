"""A dataset that nothing writes may be another name for one that something does."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from graph_lineage.graph.read_blind_spots import kept_apart, same_name_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.systems import folded_key, is_table, may_be_one_table, table_name
from graph_lineage.model.time import ALL_TIME, When, last_instant
from graph_lineage.services.lineage.nodes import spread
from graph_lineage.services.lineage.walker import DatasetWalker, Direction


class LikelyAlias(NamedTuple):
    unwritten: DatasetView
    written: DatasetView


def likely_aliases(
    session: ReadSession, views: Iterable[DatasetView], when: When
) -> Mapping[DatasetView, list[LikelyAlias]]:
    """The pairs that each dataset is one of."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[LikelyAlias]]:
        found: dict[DatasetView, list[LikelyAlias]] = {view: [] for view in missing}
        pairs = [it for it in dict.fromkeys(_candidates(session, missing, when)) if _may_be_one(*it)]
        for pair in _likely(session, pairs, when):
            for view in pair:
                if view in found:
                    found[view].append(pair)
        return found

    return session.cached(("likely aliases", when), views, load)


def _candidates(session: ReadSession, views: list[DatasetView], when: When) -> Iterator[LikelyAlias]:
    names = {view: {table_name(each.name) for each in view.members.values()} - {""} for view in views}
    alike = same_name_datasets(session, (name for each in names.values() for name in each), when)
    mixed = {name: alike[name] for each in names.values() for name in each if all(alike[name])}
    named = session.datasets(each for both in mixed.values() for side in both for each in side)
    for view in views:
        for name in sorted(names[view] & mixed.keys()):
            session.time_left()
            written, unwritten = ({named[each] for each in side} for side in mixed[name])
            if view in written:
                yield from (LikelyAlias(other, view) for other in unwritten - written)
            else:
                yield from (LikelyAlias(view, other) for other in written)


def _may_be_one(one: DatasetView, other: DatasetView) -> bool:
    return any(may_be_one_table(a.name, b.name) for a in one.members.values() for b in other.members.values())


def _likely(session: ReadSession, pairs: list[LikelyAlias], when: When) -> list[LikelyAlias]:
    if not pairs:
        return []
    instant, describer = last_instant(when), session.describer
    views = {view for pair in pairs for view in pair}
    describer.load_schemas(views, instant)
    describer.load_states(views, instant)
    fields = {
        view: {it.key.casefold() for it in describer.fields(view, instant) if "." not in it.name} for view in views
    }

    def is_alike(unwritten: DatasetView, written: DatasetView) -> bool:
        """With no schema, a dataset's fields are only those that were read. One field alone proves little."""
        ours, theirs = fields[unwritten], fields[written]
        same = ours == theirs if describer.columns(unwritten, instant) else ours <= theirs
        return same and len(ours) >= (1 if _share_a_schema_name(unwritten, written) else 2)

    pairs = [it for it in pairs if is_alike(*it) and not any(describer.is_dropped(view, instant) for view in it)]
    apart = kept_apart(session, pairs)
    pairs = [it for it in pairs if it not in apart]
    return sorted(_unrelated(session, pairs), key=lambda pair: (pair.unwritten.name, pair.written.name))


def _share_a_schema_name(one: DatasetView, other: DatasetView) -> bool:
    ours, theirs = (folded_key(view.name).name.split(".")[-2:] for view in (one, other))
    return is_table(one.name) and len(ours) == 2 and ours == theirs


def _unrelated(session: ReadSession, pairs: Collection[LikelyAlias]) -> list[LikelyAlias]:
    """A table that was made from the other is its copy. One under a second name that has a writer is no origin."""
    walker = DatasetWalker(session, ALL_TIME, deep=True)

    def sources(level: list[DatasetView]) -> dict[DatasetView, list[DatasetView]]:
        found: dict[DatasetView, list[DatasetView]] = {}
        for hop in walker.step(level, Direction.BACKWARD):
            found.setdefault(hop.near, []).append(hop.far)
        return found

    upstream = spread((view for pair in pairs for view in pair), sources)
    return [it for it in pairs if not upstream[it.unwritten] and it.unwritten not in upstream[it.written]]
