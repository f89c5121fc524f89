"""What CDAP's common plugins do to columns. Each takes the rows that feed a stage, by the names of their stages."""

import re
from collections.abc import Callable, Iterable, Mapping

from graph_lineage.importers.wrangler.export import Stage
from graph_lineage.importers.wrangler.parsers import PARSERS
from graph_lineage.importers.wrangler.plan import Step
from graph_lineage.importers.wrangler.row import Row
from graph_lineage.importers.wrangler.stage_settings import Unreadable, listed, pair, setting
from graph_lineage.model.operations import Port

Rows = Mapping[str, Row]
_SELECTED = re.compile(r"(.+)\.([^.]+?)(?:\s+as\s+(\S+))?", re.IGNORECASE)
_AGGREGATE = re.compile(r"\s*([^:,\s]+)\s*:\s*(\w+)\s*\(\s*([^()]*?)\s*\)\s*(?:,|$)")


def union(stage: Stage, rows: Rows) -> Row:
    """Where branches meet outside a join, each column comes from its namesake in every branch."""
    first, *others = rows.values()
    if not others:
        return first
    step = Step(stage.name, "merge", f"Merge the rows of {', '.join(rows)}")
    merged = _empty(rows)
    known = [column.name for row in rows.values() for column in row.columns]
    for name in dict.fromkeys(known):
        merged.append(first.plan.add(step, _ports(rows.values(), name), "IDENTITY").emit(name))
    if any(row.unseen for row in rows.values()):
        rest = Row(first.plan, unseen=[unseen for row in rows.values() for unseen in row.unseen])
        rest.blur(step)
        merged.unseen = rest.unseen
    return merged


def _join(stage: Stage, rows: Rows) -> Row:
    joined = _empty(rows)

    def field(text: str) -> tuple[list[Port], str]:
        match = _SELECTED.fullmatch(text.strip())
        if match is None or match[1] not in rows:
            raise Unreadable(f"{text.strip()!r} is not a field of one of its inputs")
        return _ports([rows[match[1]]], match[2]), match[3] or match[2]

    selected = [(text, *field(text)) for text in listed(stage, "selectedFields", required=True)]
    condition = setting(stage, "joinKeys", required=True)
    keys = [port for text in re.split("[&=]", condition) for port in field(text)[0]]
    for text, ports, name in selected:
        joined.append(joined.plan.add(Step(stage.name, "select", text), ports, "IDENTITY").emit(name))
    joined.select_rows(joined.plan.add(Step(stage.name, "join", f"Join on {condition}"), keys), "JOIN")
    return joined


def _group(stage: Stage, rows: Rows) -> Row:
    keys, aggregates = listed(stage, "groupByFields", required=True), setting(stage, "aggregates", required=True)
    if _AGGREGATE.sub("", aggregates).strip():
        raise Unreadable("its aggregates are not all of the form name:function(field)")
    row, grouped = union(stage, rows), _empty(rows)
    ports = [port for key in keys for port in _ports([row], key)]
    for port in ports:
        grouped.append(port)
    for name, function, argument in _AGGREGATE.findall(aggregates):
        step = Step(stage.name, "aggregate", f"{name}:{function}({argument})")
        inputs = [] if argument == "*" else _ports([row], argument)
        grouped.append(row.plan.add(step, inputs, "AGGREGATION").emit(name))
    grouped.select_rows(row.plan.add(Step(stage.name, "group", f"Group by {', '.join(keys)}"), ports), "GROUP_BY")
    return grouped


def _project(stage: Stage, rows: Rows) -> Row:
    keep, drop, convert, rename = (listed(stage, key) for key in ("keep", "drop", "convert", "rename"))
    row = union(stage, rows)
    if keep:
        row.keep(Step(stage.name, "keep", f"Keep {', '.join(keep)}"), [row.find(name) for name in keep])
    row.drop(Step(stage.name, "drop", f"Drop {', '.join(drop)}"), filter(None, [row.find(name) for name in drop]))
    for name, kind in map(pair, convert):
        if column := row.find(name):
            step = Step(stage.name, "convert", f"Convert {name} to {kind}")
            column.port = row.plan.add(step, [column.port]).emit(column.name)
    for column, old, new in [(row.find(old), old, new) for old, new in map(pair, rename)]:
        if column:
            row.rename(Step(stage.name, "rename", f"Rename {old} to {new}"), column, new)
    return row


def _deduplicate(stage: Stage, rows: Rows) -> Row:
    keys = listed(stage, "fields") or listed(stage, "uniqueFields")
    chooser = [pair(text)[0] for text in listed(stage, "filterOperation")]
    row = union(stage, rows)
    keys = keys or [column.name for column in row.columns]
    step = Step(stage.name, "deduplicate", f"Keep one row for each {', '.join(keys)}")
    row.select_rows(row.plan.add(step, [port for key in keys + chooser for port in _ports([row], key)]), "GROUP_BY")
    if "fields" in stage.properties:
        row.keep(step, [row.find(key) for key in keys])
    return row


def _parse(stage: Stage, rows: Rows) -> Row:
    return PARSERS[stage.plugin](stage, union(stage, rows))


PLUGINS: dict[str, Callable[[Stage, Rows], Row]] = {
    **dict.fromkeys(PARSERS, _parse),
    "Joiner": _join,
    "GroupByAggregate": _group,
    "Projection": _project,
    "Deduplicate": _deduplicate,
    "Distinct": _deduplicate,
    "Repartitioner": union,
}


def _empty(rows: Rows) -> Row:
    selectors = dict.fromkeys(selector for row in rows.values() for selector in row.selectors)
    return Row(next(iter(rows.values())).plan, selectors=list(selectors))


def _ports(rows: Iterable[Row], name: str) -> list[Port]:
    if not (ports := [column.port for row in rows if (column := row.find(name))]):
        raise Unreadable(f"its input has no field {name!r}")
    return ports
