"""Search by the words of names, tags and notes, in any order and any letter case."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple

from graph_lineage.graph.datetimes import bounds
from graph_lineage.graph.engine import Rows
from graph_lineage.graph.read_runs import runs_by_key, runs_with_id
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import NOW
from graph_lineage.model.words import Words

Hit = DatasetView | FieldView | Job


class MatchKind(Enum):
    NAME = "NAME"
    ALIAS = "ALIAS"
    DATASET = "DATASET"
    TAG = "TAG"
    PROPERTY = "PROPERTY"
    RUN_ID = "RUN_ID"


Match = tuple[MatchKind, str]


class Result(NamedTuple):
    hit: Hit | Run
    matches: list[Match]


_Ranked = tuple[tuple[int, int, int, str, str], Result]
"""By place, then by kind, then the shortest name first."""

# Places 0 to 3 are the statements': the whole name, its last part, the start of a part, anywhere in it.
_SCATTERED, _TAGGED = 4, 5
_DATASET, _FIELD, _JOB, _RUN = range(4)

MANY_DATASETS = 100
"""The part before a dot may be a database's name, and to start there would read all its fields."""

_PARTS_TO_TRY = 4
_FEW_FIELDS, _MANY_FIELDS = 2_000, 5_000
_FIELDS_OF_A_DATASET = 20
"""A guess, to compare the matches in datasets' names with those in fields'."""


def search(session: ReadSession, text: str, first: int) -> list[Hit]:
    """Whole names first, then last parts, starts and the rest. `orders.amount` finds a field by its dataset too."""
    return [hit for hit, _ in results(session, text, first, None) if not isinstance(hit, Run)]


def results(session: ReadSession, text: str, first: int, run_id: str | None) -> list[Result]:
    """`run_id` is the text as a run's id would be stored. Without it, no runs are found."""
    if not Words.of(text) or not first:
        return []
    query, ranked = _Query(session, text, first), list[_Ranked]()
    steps: list[tuple[tuple[int, int], Callable[[], Iterable[_Ranked]]]] = [
        ((0, _DATASET), query.datasets),
        ((0, _JOB), query.jobs),
        ((0, _RUN), lambda: query.runs_called(run_id) if run_id else ()),
        ((1, _FIELD), query.fields),
        ((_SCATTERED, _FIELD), query.fields_by_words),
        ((_TAGGED, _DATASET), query.tagged_datasets),
        ((_TAGGED, _FIELD), query.tagged_fields),
        ((_TAGGED, _JOB), query.tagged_jobs),
        ((_TAGGED, _RUN), lambda: query.tagged_runs() if run_id else ()),
    ]
    for best_possible, step in steps:
        if len({result.hit for rank, result in ranked if rank[:2] < best_possible}) >= first:
            break
        ranked += step()
    best: dict[Hit | Run, Result] = {}
    for _, result in sorted(ranked, key=lambda each: each[0]):
        best.setdefault(result.hit, result)
    return list(best.values())[:first]


class _Query:
    def __init__(self, session: ReadSession, text: str, first: int) -> None:
        self._session, self._words, self._text = session, Words.of(text), text.strip().casefold()
        self._asked = {
            "text": self._text,
            "afterDot": "." + self._text,
            "afterSlash": "/" + self._text,
            "words": self._words.parameter,
            "longest": max(self._words.each, key=len),
            "first": 2 * first,  # Two names may be one dataset.
            **bounds(NOW),
        }

    def _read(self, statement: str, **more: str | int) -> Rows:
        return self._session.read(statement, **self._asked | more)

    def datasets(self) -> Iterator[_Ranked]:
        return self._datasets([*row, []] for row in self._read("read/search_datasets"))

    def tagged_datasets(self) -> Iterator[_Ranked]:
        return self._datasets([each, _TAGGED, tags] for each, tags in self._read("read/search_dataset_tags"))

    def _datasets(self, found: Iterable[Sequence[Any]]) -> Iterator[_Ranked]:
        rows = list(found)
        views = self._session.datasets(row[0] for row in rows)
        for dataset_id, place, tags in rows:
            view = views[dataset_id]
            name = view.members[dataset_id].name.name
            kind = MatchKind.NAME if name == view.name.name else MatchKind.ALIAS
            rank = (place, _DATASET, len(view.name.name), view.name.name, view.name.namespace)
            yield rank, Result(view, [*self._named(kind, name), *_tags(tags)])

    def jobs(self) -> Iterator[_Ranked]:
        return self._jobs([*row, []] for row in self._read("read/search_jobs"))

    def tagged_jobs(self) -> Iterator[_Ranked]:
        return self._jobs([each, _TAGGED, tags] for each, tags in self._read("read/search_job_tags"))

    def _jobs(self, found: Iterable[Sequence[Any]]) -> Iterator[_Ranked]:
        rows = list(found)
        jobs = self._session.jobs(row[0] for row in rows)
        for job_id, place, tags in rows:
            job = jobs[job_id]
            matches = [*self._named(MatchKind.NAME, job.name), *_tags(tags)]
            yield (place, _JOB, len(job.name), job.name, job.namespace), Result(job, matches)

    def fields(self) -> Iterator[_Ranked]:
        """A whole name ranks level with a dataset whose last part matches: `orders` finds the table before a column."""
        text = self._text
        yield from self._fields([*row, []] for row in self._read("read/search_fields"))
        for dot in [position for position, character in enumerate(text[:-1]) if character == "." and position][-2:]:
            ((datasets,),) = self._read("read/search_dataset_count", dataset=text[:dot], most=MANY_DATASETS)
            statement = "read/search_dataset_fields" if datasets < MANY_DATASETS else "read/search_qualified_fields"
            rows = self._read(statement, dataset=text[:dot], text=text[dot + 1 :], afterDot=text[dot:])
            yield from self._fields(([*row, []] for row in rows), qualified=True)

    def fields_by_words(self) -> Iterator[_Ranked]:
        """A part of a word that has no dot lies within the field's name or within its dataset's."""
        parts = [part for word in self._words.each for part in word.split(".") if part]
        if len(self._words.each) < 2 or not parts:
            return iter(())
        rows = self._read("read/search_field_words", part=self._rarest(parts))
        return self._fields([*row, _SCATTERED, []] for row in rows)

    def _rarest(self, parts: list[str]) -> str:
        """One that leads to few fields, or else to the fewest. The longest is the likeliest, so it is tried first."""
        fields: dict[str, int] = {}
        for part in sorted(dict.fromkeys(parts), key=len, reverse=True)[:_PARTS_TO_TRY]:
            counts = {row[0]: row[1] for row in self._read("read/search_part_counts", part=part, most=_MANY_FIELDS)}
            fields[part] = min(counts["fields"] + _FIELDS_OF_A_DATASET * counts["datasets"], _MANY_FIELDS)
            if fields[part] <= _FEW_FIELDS:
                break
        return min(fields, key=fields.__getitem__)

    def tagged_fields(self) -> Iterator[_Ranked]:
        for statement, kind in (("read/search_field_tags", MatchKind.TAG), ("read/search_notes", MatchKind.PROPERTY)):
            rows = self._read(statement)
            yield from self._fields([*field, _TAGGED, [(kind, it) for it in sorted(texts)]] for *field, texts in rows)

    def _fields(self, found: Iterable[Sequence[Any]], *, qualified: bool = False) -> Iterator[_Ranked]:
        rows = list(found)
        views = self._session.datasets(row[0] for row in rows)
        for dataset_id, name, place, noted in rows:
            field, dataset = views[dataset_id].field(name), views[dataset_id].members[dataset_id].name.name
            matches = [(MatchKind.NAME, field.name)] if qualified else self._named(MatchKind.NAME, field.name)
            elsewhere = Words(tuple(word for word in self._words.each if word not in name.casefold()))
            if qualified or elsewhere.any_in(dataset):
                matches.append((MatchKind.DATASET, dataset))
            rank = (place, _FIELD, len(field.label), field.label, field.dataset.name.namespace)
            yield rank, Result(field, matches + noted)

    def runs_called(self, run_id: str) -> Iterator[_Ranked]:
        found = (runs_with_id(self._session, each) for each in dict.fromkeys((run_id, run_id.lower())))
        for run in next(filter(None, found), ()):
            yield (0, _RUN, -run.started, run.id, ""), Result(run, [(MatchKind.RUN_ID, run.run_id)])

    def tagged_runs(self) -> Iterator[_Ranked]:
        rows = self._read("read/search_run_tags")
        runs = runs_by_key(self._session, (key for key, _ in rows))
        jobs = self._session.jobs(run.job for key, _ in rows if (run := runs[key]))
        for key, tags in rows:
            if run := runs[key]:
                matches = [*self._named(MatchKind.NAME, jobs[run.job].name), *_tags(tags)]
                yield (_TAGGED, _RUN, -run.started, run.id, ""), Result(run, matches)

    def _named(self, kind: MatchKind, name: str) -> list[Match]:
        return [(kind, name)] if self._words.any_in(name) else []


def _tags(texts: Iterable[str]) -> list[Match]:
    return [(MatchKind.TAG, each) for each in sorted(texts)]
