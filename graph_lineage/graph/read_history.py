"""The intervals of datasets' schemas, lineage and drops, from which changes are derived."""

from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from typing import NamedTuple

from graph_lineage.graph.datetimes import bounds, from_text, interval_from
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import DAWN, FOREVER, Window


class StoredInterval(NamedTuple):
    """One interval of a dataset's history."""

    start: int
    end: int
    member: str
    """The id of the name under which it was stated."""
    content: str
    """The id of the schema or the mapping."""
    part: str = ""


class History(Enum):
    SCHEMAS = "changes/schemas"
    LINEAGE = "changes/in_force"
    DROPS = "changes/drops"


class Touched(Enum):
    """Ways to find the datasets that may have a change of some kinds in a window."""

    SCHEMA = "changes/new_schemas"
    LINEAGE = "changes/new_lineage"
    DROPPED = "changes/new_drops"
    GRANTS = "changes/new_grants"
    WRITTEN = "changes/written_datasets"
    CHECKED = "changes/counted_datasets"


class StoredEdge(NamedTuple):
    source: FieldView
    target: str
    """Empty for a key of the whole write."""
    kinds: tuple[str, ...]
    descriptions: tuple[str, ...]
    masking: bool


def history(
    session: ReadSession, topic: History, views: Iterable[DatasetView], end: int
) -> Mapping[DatasetView, list[StoredInterval]]:
    """The intervals that began before `end`, oldest first."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[StoredInterval]]:
        found: dict[DatasetView, list[StoredInterval]] = {view: [] for view in missing}
        named = {member: view for view in missing for member in view.members}
        for member, since, until, *content in session.read(topic.value, ids=list(named), **bounds(Window(DAWN, end))):
            found[named[member]].append(StoredInterval(*interval_from(since, until), member, *content))
        return {view: sorted(intervals) for view, intervals in found.items()}

    return session.cached_for_query((topic, end), views, load)


def touched(session: ReadSession, how: Touched, window: Window) -> list[DatasetView]:
    ids = [row[0] for row in session.read(how.value, **bounds(window))]
    views = session.datasets(ids)
    return list(dict.fromkeys(views[each] for each in ids))


def column_types(session: ReadSession, schemas: Iterable[str]) -> dict[str, dict[str, str]]:
    """By schema, the type of each column."""
    found: dict[str, dict[str, str]] = {each: {} for each in schemas}
    for schema, name, kind in session.read("changes/columns", ids=list(found)):
        found[schema][name] = kind
    return found


def mapping_edges(session: ReadSession, mappings: Collection[str]) -> dict[str, set[StoredEdge]]:
    rows = session.read("changes/edges", ids=list(mappings))
    views = session.datasets({row[1] for row in rows})
    found: dict[str, set[StoredEdge]] = {each: set() for each in mappings}
    for mapping, dataset, field, target, kinds, descriptions, masking in rows:
        how = tuple(kinds or ()), tuple(descriptions or ()), bool(masking)
        found[mapping].add(StoredEdge(views[dataset].field(field), target, *how))
    return found


def definition_sql(session: ReadSession, mappings: Collection[str]) -> dict[str, str]:
    return {row[0]: row[1] or "" for row in session.read("read/defined_sql", ids=list(mappings))}


def boundaries(session: ReadSession, window: Window, views: Iterable[DatasetView] | None = None) -> dict[int, set[str]]:
    """By instant, the ids of the datasets whose lineage, grants, schema, state or field tags changed then."""
    found: dict[int, set[str]] = {}
    if views is None:
        rows = session.read("changes/boundaries", **bounds(window))
    else:
        ids = [member for view in views for member in view.members]
        rows = session.read("changes/dataset_boundaries", ids=ids, **bounds(window))
    for dataset, since, until in rows:
        for instant in interval_from(since, until):
            if dataset and window.start <= instant < window.end:
                found.setdefault(instant, set()).add(dataset)
    return found


def recorded_span(session: ReadSession) -> tuple[int, int]:
    """The times of the first and the last event that named a dataset or a job."""

    def load() -> tuple[int, int]:
        times = [from_text(each) for row in session.read("changes/first_and_last") for each in row if each]
        return min(times, default=FOREVER), max(times, default=DAWN)

    return session.once("recorded span", load)
