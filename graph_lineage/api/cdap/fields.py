"""Routes that list fields, and the fields one hop or more away from them."""

from collections.abc import Iterable
from typing import Any

from graph_lineage.api.cdap.entities import Json, dataset_id
from graph_lineage.api.cdap.question import MICROSECONDS, Question
from graph_lineage.graph.read_lineage import Links, writes
from graph_lineage.graph.read_runs import newest_first
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.names import DatasetName
from graph_lineage.model.operation_slices import dropped
from graph_lineage.model.time import ALL_TIME
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.steps import operation_sets
from graph_lineage.services.lineage.walker import Direction, Hop

SIDES = {Direction.BACKWARD: "incoming", Direction.FORWARD: "outgoing"}
_Pairs = dict[tuple[str, str], None]

_LARGEST_LONG = 2**63 - 1


def field_names(question: Question) -> list[Any]:
    traced = _traced(question)
    current = question.flag("includeCurrent")
    prefix = question.query.get("prefix", "").casefold()
    listed = dict.fromkeys([*traced, *(_schema(question) if current else ())])
    fields = [field for field in listed if field.name.casefold().startswith(prefix)]
    return [{"name": field.name, "lineage": field in traced} if current else field.name for field in fields]


def field_times(question: Question) -> list[Json]:
    answer = []
    for view in question.datasets:
        ever = _written(view, [it for it in writes(question.session, [view], ALL_TIME)[view].fields if not it.defined])
        runs = question.recent_runs(question.writes([view], Direction.BACKWARD))
        traced = _traced(question)
        seen = question.session.describer.load_seen(traced)
        for field in traced:
            created = min((stored.runs.first_started for stored in ever.get(field, ())), default=seen[field].first)
            times: Json = {"creation_time": created // MICROSECONDS}
            for run in newest_first(run for stored in ever.get(field, ()) for run in runs.get(stored, ()))[:1]:
                times |= {"last_update_time": run.started // MICROSECONDS, "last_modified_run": run.run_id}
            answer.append({"name": field.name, "properties": times})
    return answer


def field_summary(question: Question) -> Json:
    answer: Json = {}
    for side in question.sides():
        neighbours: dict[DatasetName, dict[str, None]] = {}
        for hop in _as_reported(question, question.hops(question.fields, side)):
            neighbours.setdefault(hop.far.dataset.name, {})[shown(hop.far).name] = None
        entries: list[Json] = [{"dataset": dataset_id(name), "fields": [*it]} for name, it in neighbours.items()]
        if side is Direction.FORWARD and not set(question.fields).isdisjoint(_dropped(question)):
            entries.append({"dataset": None, "fields": []})
        answer[SIDES[side]] = entries
    return answer


def dataset_summary(question: Question) -> Json:
    sides, traced = question.sides(), list(_traced(question))
    answer: Json = {
        "direction": SIDES[sides[0]].upper() if len(sides) == 1 else "BOTH",
        "start-ts": min(question.start * 1000, _LARGEST_LONG),
        "end-ts": min(question.end * 1000, _LARGEST_LONG),
        "entityId": dataset_id(question.name),
        "fields": [field.name for field in dict.fromkeys([*traced, *_schema(question)])],
        "incoming": [],
        "outgoing": [],
    }
    for side in sides:
        for (source, target), pairs in _by_datasets(question, question.hops(traced, side), side).items():
            neighbour = source if side is Direction.BACKWARD else target
            answer[SIDES[side]].append(_relations(dataset_id(neighbour), pairs))
    if Direction.FORWARD in sides and (ends := _dropped(question)):
        answer["outgoing"].append(_relations(None, [(field.name, None) for field in ends]))
    return answer


def field_maps(question: Question) -> list[Json]:
    levels, traced = question.levels(1), list(_traced(question))
    maps: dict[tuple[DatasetName, DatasetName], _Pairs] = {}
    for side in question.sides():
        for ends, pairs in _by_datasets(question, question.spread(traced, side, levels), side).items():
            maps.setdefault(ends, {}).update(pairs)
    return [
        {
            "source": source._asdict(),
            "Destination": target._asdict(),
            "destination": target._asdict(),
            "fieldmap": [{"from": old, "to": new} for old, new in pairs],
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
    """Sources in the order in which the job's steps read them."""
    sets = operation_sets(question.session, {hop.mapping for hop in hops})
    order = {(stored, read.dataset): at for stored in sets for at, read in enumerate(sets[stored].reads)}
    return sorted(hops, key=lambda hop: order.get((hop.mapping, hop.flow.dataset), 0))


def _schema(question: Question) -> list[FieldView]:
    return [view.field(key) for view in question.datasets for key in question.session.describer.columns(view)]


def _written(view: DatasetView, mappings: list[StoredMapping]) -> dict[FieldView, list[StoredMapping]]:
    written: dict[FieldView, list[StoredMapping]] = {}
    for stored in mappings:
        for name in stored.targets:
            written.setdefault(view.field(name), []).append(stored)
    return written


def _traced(question: Question) -> dict[FieldView, None]:
    """The fields that were read or written: those of the schema in its order, then the rest by name."""
    found: set[FieldView] = set()
    for view in question.datasets:
        into, reads = (question.writes([view], side) for side in SIDES)
        found.update(_written(view, into))
        nodes = [node for key in view.catalog.names for node in view.field(key).node_ids]
        links, counted = Links(question.session, question.window).of_fields(nodes, backward=False), set(reads)
        found.update(link.source for node in nodes for link in links[node] if link.mapping in counted)
        for operations in operation_sets(question.session, reads).values():
            ours = (read for read in operations.reads if read.dataset.id in view.members)
            found.update(view.field(name) for read in ours for name in read.outputs)
        # A rename or a key of the whole write reaches fields that no flow names.
        if any(stored.renamed_from or stored.columns for stored in (*into, *reads)):
            old_ids = [stored.renamed_from for stored in into if stored.renamed_from]
            named = [view, *map(question.session.datasets(old_ids).__getitem__, old_ids)]
            known = {view.field(name) for each in named for name in each.catalog.names.values()}
            found.update(hop.near for side in SIDES for hop in question.hops(known, side))
    in_schema = [field for field in _schema(question) if field in found]
    return dict.fromkeys([*in_schema, *sorted(found, key=lambda field: field.name)])


def _dropped(question: Question) -> list[FieldView]:
    found = {
        view.field(name)
        for view in question.datasets
        for operations in set(operation_sets(question.session, question.writes([view], Direction.FORWARD)).values())
        for dataset, name in dropped(operations)
        if dataset.id in view.members
    }
    return sorted(found, key=lambda field: field.name)
