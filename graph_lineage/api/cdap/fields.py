"""Routes that list fields, and the fields one hop or more away from them."""

from collections.abc import Iterable
from typing import Any

from graph_lineage.api.cdap.entities import Json, dataset_id
from graph_lineage.api.cdap.question import Question
from graph_lineage.model.names import DatasetName
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.period_fields import dropped_fields, field_histories, schema_fields, used_fields
from graph_lineage.services.lineage.steps import operation_sets
from graph_lineage.services.lineage.walker import Direction, Hop
from graph_lineage.util.clock import SECOND

SIDES = {Direction.BACKWARD: "incoming", Direction.FORWARD: "outgoing"}
_Pairs = dict[tuple[str, str], None]

_LARGEST_LONG = 2**63 - 1


def field_names(question: Question) -> list[Any]:
    traced = used_fields(question.period, question.datasets)
    current = question.flag("includeCurrent")
    prefix = question.query.get("prefix", "").casefold()
    listed = dict.fromkeys([*traced, *(schema_fields(question.period, question.datasets) if current else ())])
    fields = [field for field in listed if field.name.casefold().startswith(prefix)]
    return [{"name": field.name, "lineage": field in traced} if current else field.name for field in fields]


def field_times(question: Question) -> list[Json]:
    answer = []
    for field, created, run in field_histories(question.period, question.datasets):
        times: Json = {"creation_time": created // SECOND}
        if run:
            times |= {"last_update_time": run.started // SECOND, "last_modified_run": run.run_id}
        answer.append({"name": field.name, "properties": times})
    return answer


def field_summary(question: Question) -> Json:
    answer: Json = {}
    period = question.period
    for side in question.sides():
        neighbours: dict[DatasetName, dict[str, None]] = {}
        for hop in _as_reported(question, period.hops(question.fields, side)):
            neighbours.setdefault(hop.far.dataset.name, {})[shown(hop.far).name] = None
        entries: list[Json] = [{"dataset": dataset_id(name), "fields": [*it]} for name, it in neighbours.items()]
        if side is Direction.FORWARD and not set(question.fields).isdisjoint(dropped_fields(period, question.datasets)):
            entries.append({"dataset": None, "fields": []})
        answer[SIDES[side]] = entries
    return answer


def dataset_summary(question: Question) -> Json:
    sides, traced = question.sides(), list(used_fields(question.period, question.datasets))
    answer: Json = {
        "direction": SIDES[sides[0]].upper() if len(sides) == 1 else "BOTH",
        "start-ts": min(question.start * 1000, _LARGEST_LONG),
        "end-ts": min(question.end * 1000, _LARGEST_LONG),
        "entityId": dataset_id(question.name),
        "fields": [
            field.name for field in dict.fromkeys([*traced, *schema_fields(question.period, question.datasets)])
        ],
        "incoming": [],
        "outgoing": [],
    }
    for side in sides:
        for (source, target), pairs in _by_datasets(question, question.period.hops(traced, side), side).items():
            neighbour = source if side is Direction.BACKWARD else target
            answer[SIDES[side]].append(_relations(dataset_id(neighbour), sorted(pairs)))
    if Direction.FORWARD in sides and (ends := dropped_fields(question.period, question.datasets)):
        answer["outgoing"].append(_relations(None, [(field.name, None) for field in ends]))
    return answer


def field_maps(question: Question) -> list[Json]:
    levels, traced = question.levels(1), list(used_fields(question.period, question.datasets))
    maps: dict[tuple[DatasetName, DatasetName], _Pairs] = {}
    for side in question.sides():
        for ends, pairs in _by_datasets(question, question.period.hops_within(traced, side, levels), side).items():
            maps.setdefault(ends, {}).update(pairs)
    return [
        {
            "source": source._asdict(),
            "Destination": target._asdict(),
            "destination": target._asdict(),
            "fieldmap": [{"from": old, "to": new} for old, new in sorted(pairs)],
        }
        for (source, target), pairs in maps.items()
    ]


def _relations(entity: Json | None, pairs: Iterable[tuple[str, str | None]]) -> Json:
    return {"entityId": entity, "relations": [{"source": old, "destination": new} for old, new in pairs]}


def _by_datasets(
    question: Question, hops: Iterable[Hop], side: Direction
) -> dict[tuple[DatasetName, DatasetName], _Pairs]:
    grouped: dict[tuple[DatasetName, DatasetName], _Pairs] = {}
    for near, far, *_ in _as_reported(question, list(hops)):
        source, target = map(shown, (far, near) if side is Direction.BACKWARD else (near, far))
        grouped.setdefault((source.dataset.name, target.dataset.name), {})[source.name, target.name] = None
    return grouped


def _as_reported(question: Question, hops: list[Hop]) -> list[Hop]:
    """Sources in the order in which the job's steps read them, and otherwise as they came."""
    sets = operation_sets(question.session, {hop.mapping for hop in hops})
    order = {(stored, read.dataset): at for stored in sets for at, read in enumerate(sets[stored].reads)}
    return sorted(hops, key=lambda hop: order.get((hop.mapping, hop.flow.dataset), 0))
