"""Pages of datasets and of jobs, by namespace and name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from graph_lineage.graph.datetimes import bounds
from graph_lineage.graph.engine import Rows
from graph_lineage.graph.paging import LARGEST_PAGE, Page, check_page_size, read_cursor, write_cursor
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.names import DatasetName, sort_key
from graph_lineage.model.time import FOREVER, At
from graph_lineage.model.words import NO_WORDS, Words

_FEW_NAMES = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class DatasetFilter:
    namespace: str = ""
    """Empty for all."""
    words: Words = NO_WORDS
    instant: int = FOREVER
    """Only those that an event had named by then."""

    def listed_as(self, view: DatasetView) -> DatasetName | None:
        """The first of its names that matches, by the same rule as the statements."""
        if view.first_seen > self.instant:
            return None
        return self._first_matching([view.name]) or self._first_matching(view.aliases)

    def _first_matching(self, names: list[DatasetName]) -> DatasetName | None:
        for name in names:
            text = f"{name.namespace.lower()} {name.name.casefold()}"
            if self.namespace in ("", name.namespace) and all(word in text for word in self.words.each):
                return name
        return None


def _matching(namespace: str, words: Words) -> dict[str, object]:
    return {"namespace": namespace, "words": words.parameter}


def _names_after(
    session: ReadSession, statement: str, namespace: str, words: Words, after: list[str], first: int, **more: object
) -> Rows:
    cursor = {"afterKey": sort_key(*after) if any(after) else "", "afterNamespace": after[0], "afterName": after[1]}
    if namespace:
        # The character that ends a key's namespace sorts before a space.
        cursor |= {"lowest": sort_key(namespace, ""), "highest": sort_key(f"{namespace} ", "")}
        statement += "_in_namespace"
    return session.read(statement, first=first, **_matching(namespace, words), **cursor, **more)


def list_datasets(
    session: ReadSession,
    wanted: DatasetFilter,
    first: int,
    after: str | None = None,
    keep: Callable[[DatasetView], bool] = lambda _: True,
) -> Page[DatasetView]:
    """A dataset with several names is listed once."""
    position, at_once = read_cursor(after, "", ""), check_page_size(first) + 1
    found: list[tuple[DatasetName, DatasetView]] = []
    listed: dict[DatasetView, DatasetName | None] = {}
    # A dataset may have thousands of names. Once one is passed over, the graph leaves out all but the listed one.
    passed = {"": ""}  # The embedded engine cannot take an empty list.
    while first and len(found) <= first:
        asked = (wanted.namespace, wanted.words, position, at_once)
        filters: dict[str, Any] = bounds(At(wanted.instant)) | {"groups": list(passed), "listed": list(passed.values())}
        rows = _names_after(session, "read/list_datasets", *asked, **filters)
        views = session.datasets(row[0] for row in rows)
        for dataset_id, group, *position in rows:
            if (view := views[dataset_id]) not in listed:
                listed[view] = wanted.listed_as(view) if keep(view) else None
            if listed[view] == (name := DatasetName(*position)):
                found.append((name, view))
            elif group and len(view.members) > _FEW_NAMES:
                passed[group] = shown.id if (shown := listed[view]) else ""
        if len(rows) < at_once:
            break
        at_once = min(2 * at_once, LARGEST_PAGE)
    more = first < len(found)
    return Page([view for _, view in found[:first]], write_cursor(*found[first - 1][0]) if more else None)


def every_dataset(session: ReadSession, wanted: DatasetFilter) -> Iterator[DatasetView]:
    page = list_datasets(session, wanted, LARGEST_PAGE)
    yield from page.items
    while page.next:
        page = list_datasets(session, wanted, LARGEST_PAGE, page.next)
        yield from page.items


def count_datasets(session: ReadSession, wanted: DatasetFilter) -> int:
    def load() -> int:
        asked = _matching(wanted.namespace, wanted.words) | bounds(At(wanted.instant))
        prefix = sort_key(wanted.namespace, "") if wanted.namespace else ""
        ((known, groups),) = session.read("read/count_datasets", prefix=prefix, anyName=not wanted.words, **asked)
        # A name that came later may belong to a dataset that was known by another.
        later = session.datasets(groups or ())
        return int(known or 0) + sum(later[each].first_seen <= wanted.instant for each in groups or ())

    return session.once(("dataset count", wanted), load)


def list_jobs(
    session: ReadSession, namespace: str, words: Words, instant: int, first: int, after: str | None = None
) -> Page[Job]:
    """Those that an event had named by then."""
    position = read_cursor(after, "", "")
    asked = (namespace, words, position, check_page_size(first) + 1)
    rows = _names_after(session, "read/list_jobs", *asked, **bounds(At(instant)))
    jobs = session.jobs(row[0] for row in rows[:first])
    more = 0 < first < len(rows)
    return Page([jobs[row[0]] for row in rows[:first]], write_cursor(*rows[first - 1][1:]) if more else None)


def count_jobs(session: ReadSession, namespace: str, words: Words, instant: int) -> int:
    return sum(row[0] for row in session.read("read/count_jobs", **_matching(namespace, words), **bounds(At(instant))))


def jobs_matching(session: ReadSession, words: Words) -> list[str]:
    """Their ids."""
    rows = session.once(
        ("jobs matching", words), lambda: session.read("read/list_matching_jobs", words=words.parameter)
    )
    return [row[0] for row in rows]
