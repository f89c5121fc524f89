"""The dataset-level route: which programs read and wrote which datasets."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from graph_lineage.api.cdap.entities import Json, Program, dataset_id, dataset_key
from graph_lineage.api.cdap.question import Question
from graph_lineage.graph.read_runs import run_datasets
from graph_lineage.model.catalog import Run
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.errors import BadInput
from graph_lineage.services.lineage.walker import Direction

_DEFAULT_LEVELS = 10
_COLLAPSIBLE = ("access", "run", "component")


class _Activity(NamedTuple):
    job: str
    run: Run | None
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


class _Relation(NamedTuple):
    data: DatasetView
    program: Program
    access: str
    run: str


def dataset_lineage(question: Question) -> Json:
    collapse = {it.strip().lower() for text in question.query.getlist("collapse") for it in text.split(",") if it}
    rollup = question.query.get("rollup", "").lower()
    if not collapse <= set(_COLLAPSIBLE):
        raise BadInput(f"collapse must be one of {', '.join(_COLLAPSIBLE)}")
    if rollup not in ("", "workflow"):
        raise BadInput("rollup must be workflow")
    relations = sorted(
        set(_relations(question, rolled_up=bool(rollup))), key=lambda it: (it.data.name, it.program, it.access, it.run)
    )
    merged: dict[tuple[Any, ...], list[_Relation]] = {}
    for it in relations:
        key = (it.data, it.program, "access" in collapse or it.access, "run" in collapse or it.run)
        merged.setdefault(key, []).append(it)
    return {
        "start": question.start,
        "end": question.end,
        "relations": [
            {
                "data": dataset_key(alike[0].data.name),
                "program": alike[0].program.key,
                "accesses": sorted({it.access for it in alike}),
                "runs": sorted({it.run for it in alike if it.run}),
                "components": [],
            }
            for alike in merged.values()
        ],
        "programs": {it.key: {"entityId": it.id} for it in dict.fromkeys(each.program for each in relations)},
        "data": {dataset_key(it.data.name): {"entityId": dataset_id(it.data.name)} for it in relations},
    }


def _relations(question: Question, *, rolled_up: bool) -> Iterator[_Relation]:
    """As in CDAP, a level goes from datasets to the runs that touched them, and on to all that those touched."""
    session, frontier, levels = question.session, question.datasets, question.levels(_DEFAULT_LEVELS)
    seen, done = set(frontier), set[_Activity]()
    programs: dict[str, Program] = {}
    while frontier and levels:
        activities = set(_activities(question, frontier)) - done
        done |= activities
        views = session.datasets(each for it in activities for each in (*it.inputs, *it.outputs))
        session.jobs(it.job for it in activities if it.job)
        reached: set[DatasetView] = set()
        for job, run, inputs, outputs in activities:
            session.time_left()
            run_id = run.run_id if run else ""
            if rolled_up and run:
                job, run_id = run.root or run.parent or (job, run_id)
            if job and job not in programs:
                programs[job] = Program.of_job(session, job)
            program = programs[job] if job else Program.defining(views[outputs[0]].name)
            for access, ids in (("read", inputs), ("write", outputs)):
                reached.update(views[each] for each in ids)
                yield from (_Relation(views[each], program, access, run_id) for each in ids)
        frontier, levels = list(reached - seen), levels - 1
        seen |= reached


def _activities(question: Question, views: list[DatasetView]) -> Iterable[_Activity]:
    touching = question.accesses(views)
    # Lineage may name a dataset that no run lists, and a definition has no run.
    for stored, runs in question.runs(question.writes(views, Direction.BOTH, fields=False)).items():
        if stored.defined:
            yield _Activity(stored.job, None, tuple(stored.inputs), (stored.output,))
        yield from (_Activity(run.job, run, tuple(stored.inputs), ()) for run in runs)
        touching.update(runs)
    listed = run_datasets(question.session, touching)
    yield from (_Activity(run.job, run, tuple(listed[run].inputs), tuple(listed[run].outputs)) for run in touching)
