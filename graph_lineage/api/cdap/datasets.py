"""The dataset-level route: which programs read and wrote which datasets."""

from typing import Any, NamedTuple

from graph_lineage.api.cdap.entities import Json, Program, dataset_id, dataset_key
from graph_lineage.api.cdap.question import Question
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.errors import BadInput
from graph_lineage.services.lineage.period_datasets import accesses_around

_DEFAULT_LEVELS = 10
_COLLAPSIBLE = ("access", "run", "component")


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
    levels = question.levels(_DEFAULT_LEVELS)
    found = list(accesses_around(question.period, question.datasets, levels, rolled_up=bool(rollup)))
    programs = Program.of_jobs(question.session, {it.by for it in found if isinstance(it.by, str)})
    distinct = {
        _Relation(view, programs[by] if isinstance(by, str) else Program.defining(by.name), kind, run_id)
        for view, kind, by, run_id in found
    }
    relations = sorted(distinct, key=lambda it: (it.data.name, it.program, it.access, it.run))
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
