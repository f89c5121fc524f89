"""GraphQL's nested answers into rows."""

from datetime import datetime

from graph_lineage.client import rows
from graph_lineage.client.http import Json


def _name(named: Json | None) -> str | None:
    return named["name"] if named else None


def _id(dataset: Json, field: str | None) -> str:
    return f"{dataset['namespace']}/{dataset['name']}" + ("" if field is None else f":{field}")


def _parts(node: Json) -> tuple[Json, str | None]:
    """The dataset and the field's name, of a field or a dataset."""
    return (node["dataset"], node["name"]) if "dataset" in node else (node, None)


def blind_spot(spot: Json) -> rows.BlindSpot:
    return rows.BlindSpot(
        kind=spot["kind"],
        namespace=spot["dataset"]["namespace"],
        dataset=spot["dataset"]["name"],
        field=_name(spot["field"]),
        job=_name(spot["job"]),
        message=spot["message"],
    )


def trace(answer: Json) -> rows.Trace:
    spots = map(blind_spot, answer["blindSpots"])
    return rows.Trace(map(_edge, answer["edges"]), map(_node, answer["nodes"]), answer["complete"], spots)


def _node(node: Json) -> rows.Node:
    dataset, field = _parts(node.get("field") or node["dataset"])
    return rows.Node(
        id=_id(dataset, field),
        namespace=dataset["namespace"],
        dataset=dataset["name"],
        field=field,
        depth=node["depth"],
        has_more=node["hasMore"],
    )


def _edge(edge: Json) -> rows.Edge:
    (source, source_field), (target, target_field) = _parts(edge["source"]), _parts(edge["target"])
    return rows.Edge(
        source=_id(source, source_field),
        target=_id(target, target_field),
        source_dataset=source["name"],
        source_field=source_field,
        target_dataset=target["name"],
        target_field=target_field,
        job=_name(edge["job"]),
        kinds=tuple(dict.fromkeys(step["subtype"] or step["type"] for step in edge.get("transformations", ()))),
        **{flag: edge[flag] for flag in ("direct", "masking", "approximate", "guessed") if flag in edge},
    )


def access(field: Json) -> list[rows.Access]:
    return [
        rows.Access(
            namespace=field["dataset"]["namespace"],
            dataset=field["dataset"]["name"],
            field=field["name"],
            role=each["role"],
            visibility=each["visibility"],
            row_filtered=each["rowFiltered"],
        )
        for each in field["access"]
    ]


def exposure(found: Json) -> rows.Exposure:
    return rows.Exposure(
        role=found["role"],
        kind=found["kind"],
        certain=found["certain"],
        jobs=tuple(dict.fromkeys(edge["job"]["name"] for edge in found["path"] if edge["job"])),
        **{f"{end}_{part}": value for end in ("restricted", "exposed") for part, value in found[end].items()},
    )


def change(found: Json) -> rows.Change:
    return rows.Change(
        time=datetime.fromisoformat(found["time"]),
        namespace=found["dataset"] and found["dataset"]["namespace"],
        dataset=_name(found["dataset"]),
        field=_name(found["field"]),
        job=_name(found["job"]),
        run=found["run"] and found["run"]["id"],
        **{name: found[name] for name in ("id", "kind", "message", "role", "before", "after", "count")},
    )


def cause(found: Json) -> rows.Cause:
    return rows.Cause(
        **vars(change(found["change"])),
        depth=found["depth"],
        reason=found["reason"],
        certain=found["certain"],
        owners=tuple(found["owners"]),
        path=tuple(_id(step["dataset"], _name(step["field"])) for step in found["path"]),
    )


def check(report: Json) -> rows.Check:
    return rows.Check(
        passed=report["passed"],
        complete=report["complete"],
        breaks=list(map(_break, report["breaks"])),
        affected=[rows.AffectedField(**field) for field in report["affected"]],
        new_exposures=list(map(exposure, report["newExposures"])),
        closed_exposures=list(map(exposure, report["closedExposures"])),
        blind_spots=list(map(blind_spot, report["blindSpots"])),
    )


def _break(found: Json) -> rows.Break:
    return rows.Break(
        **found["field"],
        needed_by_namespace=found["dataset"]["namespace"],
        needed_by=found["dataset"]["name"],
        job=_name(found["job"]),
        message=found["message"],
    )
