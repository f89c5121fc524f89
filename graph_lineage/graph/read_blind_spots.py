"""What hints at lineage that is missing: fields that a schema lacks, writes that failed, and tables of one name."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

from graph_lineage.graph.datetimes import bounds, from_text
from graph_lineage.graph.read_staging import rows_by_view
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.identity import pair_of
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, FOREVER, At, When, Window

_Pair = TypeVar("_Pair", bound=tuple[DatasetView, DatasetView])


class Absent(NamedTuple):
    """The keys of a dataset's known fields that its schema lacks at an instant, or throughout a window."""

    keys: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    """Those of them that an earlier schema had."""
    since: int = FOREVER
    """When that schema was first stated. FOREVER if it has none."""


class SameName(NamedTuple):
    """The ids of the datasets that share a table name."""

    written: list[str]
    unwritten: list[str]


def absent_fields(session: ReadSession, views: Iterable[DatasetView], when: When) -> Mapping[DatasetView, Absent]:
    """Columns are read only where a schema is narrower than all that events have named."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, Absent]:
        found = dict.fromkeys(missing, Absent())
        schemas: dict[DatasetView, dict[str, bool]] = {}
        whole = set()
        for view, (schema, began, holds, width) in rows_by_view(session, "read/schema_sizes", missing, **bounds(when)):
            schemas.setdefault(view, {})[schema] = holds
            if holds:
                found[view] = Absent(since=min(found[view].since, from_text(began)))
                if width >= len(view.catalog.names):
                    whole.add(view)
        narrow = [view for view in schemas if view not in whole and found[view].since < FOREVER]
        rows = session.read("read/schema_columns", ids=list({each for view in narrow for each in schemas[view]}))
        columns = {row[0]: row[1] for row in rows}
        for view in narrow:
            then, now = (
                {
                    view.catalog.key(it)
                    for each, holds in schemas[view].items()
                    if holds is side
                    for it in columns.get(each, ())
                }
                for side in (False, True)
            )
            keys = _outside(view, now)
            found[view] = Absent(keys, keys & then, found[view].since)
        return found

    return session.cached(("absent fields", when), views, load)


def _outside(view: DatasetView, listed: Collection[str]) -> frozenset[str]:
    """A schema may list a struct without its children, or the children without the struct."""
    catalog = view.catalog
    parents = {parent for key in listed for parent in catalog.ancestors(key)}
    return frozenset(
        key
        for key in catalog.names
        if key not in listed
        and key not in parents
        and not any(each in listed and each not in parents for each in catalog.ancestors(key))
    )


def unwritten_outputs(
    session: ReadSession, views: Iterable[DatasetView], when: When
) -> Mapping[DatasetView, list[str]]:
    """The ids of the datasets that each may have been read for. At an instant, only those with no write in force."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[str]]:
        found: dict[DatasetView, list[str]] = {view: [] for view in missing}
        parameters = {"window": isinstance(when, Window), **bounds(when)}
        for view, (output,) in rows_by_view(session, "read/unwritten_outputs", missing, **parameters):
            found[view].append(output)
        return found

    return session.cached(("unwritten outputs", when), views, load)


def only_failures(session: ReadSession, views: Iterable[DatasetView], when: When) -> Mapping[DatasetView, set[str]]:
    """The jobs whose runs wrote each in a window or by an instant. Empty if any run did not fail."""
    span = Window(DAWN, min(when.instant + 1, FOREVER)) if isinstance(when, At) else when

    def load(missing: list[DatasetView]) -> dict[DatasetView, set[str]]:
        found: dict[DatasetView, set[str]] = {view: set() for view in missing}
        written = set()
        asked = missing if span.start < span.end else []
        for view, (job, runs, failures) in rows_by_view(session, "read/write_attempts", asked, **bounds(span)):
            found[view].add(job)
            if failures < runs:
                written.add(view)
        return found | {view: set() for view in written}

    return session.cached(("only failures", when), views, load)


def same_name_datasets(session: ReadSession, names: Iterable[str], when: When) -> Mapping[str, SameName]:
    """By table name. Empty for one that only one dataset has."""

    def load(missing: list[str]) -> dict[str, SameName]:
        found = {name: SameName([], []) for name in missing}
        rows = session.read("read/same_name_datasets", ids=missing, until=bounds(when)["until"], fewest=2)
        for name, dataset, written in rows:
            (found[name].written if written else found[name].unwritten).append(dataset)
        return found

    return session.cached(("same_name_datasets", when), names, load)


def jobs_without_outputs(session: ReadSession, views: Collection[DatasetView]) -> set[tuple[DatasetView, str]]:
    """The ids of the jobs that read each and write nothing, such as tests and reports. No mapping stands for them."""
    return {(view, job) for view, (job,) in rows_by_view(session, "read/jobs_without_outputs", list(views))}


def jobs_with_several_outputs(session: ReadSession, views: Iterable[DatasetView]) -> Mapping[DatasetView, set[str]]:
    """The ids of those that last listed each, as an input or an output."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, set[str]]:
        found: dict[DatasetView, set[str]] = {view: set() for view in missing}
        for view, (job,) in rows_by_view(session, "read/jobs_with_several_outputs", missing):
            found[view].add(job)
        return found

    return session.cached("jobs with several outputs", views, load)


def untraced_writes(session: ReadSession, jobs: list[str]) -> list[StoredMapping]:
    """The writes of any time without column lineage, into the outputs that these jobs last listed."""
    ids = [row[1] for row in session.read("read/untraced_writes", ids=jobs)]
    mappings = session.find_mappings(ids)
    return [mappings[each] for each in ids if each in mappings]


def kept_apart(session: ReadSession, pairs: Collection[_Pair]) -> set[_Pair]:
    """Those of which an admin has said that the two are different datasets."""
    ids = {member for pair in pairs for view in pair for member in view.members}
    apart = {(one, other) for one, other in session.read("read/distinct_names", ids=list(ids))}
    return {it for it in pairs if any(pair_of(a, b) in apart for a in it[0].members for b in it[1].members)}


def gap_candidates(session: ReadSession, ids: list[str], when: When) -> list[str]:
    """By name, those of these datasets that may have a write with too little column lineage."""
    rows = session.read("read/gap_candidates", ids=ids, window=isinstance(when, Window), **bounds(when))
    return [row[-1] for row in sorted(map(tuple, rows))]


def blind_spot_candidates(
    session: ReadSession, views: Iterable[DatasetView], when: When, *, backward: bool
) -> Mapping[DatasetView, bool]:
    """False where a trace has no blind spot for sure, approximate writes and virtual tables aside.

    One read in place of four. Without it, blind spots add up to half to the benchmark's cold traces on Neo4j.
    """
    statement = "read/blind_spot_candidates_upstream" if backward else "read/blind_spot_candidates_downstream"

    def load(missing: list[DatasetView]) -> dict[DatasetView, bool]:
        rows = rows_by_view(session, statement, missing, window=isinstance(when, Window), **bounds(when))
        found = {view for view, _ in rows}
        return {view: view in found for view in missing}

    return session.cached((statement, when), views, load)
