"""Takes rows through every stage of an exported pipeline."""

from graph_lineage.importers.wrangler.effects import Effects
from graph_lineage.importers.wrangler.endpoints import endpoints
from graph_lineage.importers.wrangler.export import Pipeline, Stage
from graph_lineage.importers.wrangler.labels import CustomLabels, parse_labels
from graph_lineage.importers.wrangler.plan import Plan, Step
from graph_lineage.importers.wrangler.plugins import PLUGINS, Rows, union
from graph_lineage.importers.wrangler.recipes import located, run_recipe
from graph_lineage.importers.wrangler.row import Row
from graph_lineage.importers.wrangler.stage_settings import Unreadable
from graph_lineage.model.errors import BadInput
from graph_lineage.model.operations import Endpoint

_SOURCES = ("batchsource", "streamingsource", "realtimesource")
_SINKS = ("batchsink", "sparksink", "realtimesink")
_WITHOUT_ROWS = ("action", "postaction", "sparkprogram", "alertpublisher")
_KEEPING_COLUMNS = ("condition", "windower")


def plan_pipeline(pipeline: Pipeline, namespace: str, labels: CustomLabels | None = None) -> Plan:
    for kinds, word in ((_SOURCES, "source"), (_SINKS, "sink")):
        if not any(stage.type in kinds for stage in pipeline.stages):
            raise BadInput(f"the pipeline has no {word} stage")
    plan = Plan()
    ends = endpoints((stage for stage in pipeline.stages if stage.type in _SOURCES + _SINKS), namespace)
    leaving: dict[str, Row] = {}
    for stage in pipeline.stages:
        with located(f"stage {stage.name!r}"):
            rows = {name: _arriving(leaving[name], stage, name) for name in stage.upstream if name in leaving}
            if stage.type in _SOURCES:
                leaving[stage.name] = _read(plan, stage, ends[stage.name])
            elif stage.type in _WITHOUT_ROWS or (stage.type == "condition" and not rows):
                if stage.type in ("action", "sparkprogram"):
                    plan.note(_step(stage, "run"), f"{stage.plugin} passes no rows on, so what it moves is not traced")
            elif not rows:
                raise BadInput("no source is connected to it")
            elif stage.type in _SINKS:
                _write(stage, union(stage, rows), ends[stage.name])
            else:
                leaving[stage.name] = _apply_schema(stage, _transform(stage, rows, labels or {}), stage.columns)
    return plan


def _step(stage: Stage, action: str, description: str = "") -> Step:
    return Step(stage.name, action, description)


def _arriving(row: Row, stage: Stage, upstream: str) -> Row:
    row = row.copy()
    if row.unseen and stage.type != "errortransform":
        _apply_schema(stage, row, stage.input_columns.get(upstream))
    return row


def _apply_schema(stage: Stage, row: Row, columns: list[str] | None) -> Row:
    if columns:
        row.select(_step(stage, "schema", "Apply the stage's schema"), columns)
    return row


def _read(plan: Plan, stage: Stage, source: Endpoint) -> Row:
    return Row.read(
        plan, _step(stage, "read", f"Read {source.dataset.name} with {stage.plugin}"), source, stage.columns
    )


def _write(stage: Stage, row: Row, destination: Endpoint) -> None:
    step = _step(stage, "write", f"Write {destination.dataset.name} with {stage.plugin}")
    if _apply_schema(stage, row, stage.columns).unseen:
        row.plan.note(step, "no schema lists its columns, so only those that a stage names are traced")
        step = step._replace(approximate=True)
    row.write(step, destination)


def _transform(stage: Stage, rows: Rows, labels: CustomLabels) -> Row:
    if stage.plugin == "Wrangler":
        return _wrangle(stage, union(stage, rows), labels)
    if stage.type in _KEEPING_COLUMNS:
        return union(stage, rows)
    reason = f"the plugin {stage.plugin} is unknown"
    if stage.plugin in PLUGINS:
        try:
            return PLUGINS[stage.plugin](stage, {name: row.copy() for name, row in rows.items()})
        except Unreadable as error:
            reason = str(error)
    first, *others = rows.values()
    return _blurred(stage, reason, first, *others)


def _blurred(stage: Stage, reason: str, row: Row, *others: Row) -> Row:
    step = _step(stage, "transform", f"Run {stage.plugin}")
    row.plan.note(step, f"{reason}, so every column may come from every column")
    row.blur(step, *others)
    return row


def _wrangle(stage: Stage, row: Row, labels: CustomLabels) -> Row:
    settings = stage.properties
    if settings.get("expressionLanguage", "").lower() == "sql":
        _precondition(stage, row, settings.get("preconditionSQL", ""))
    else:
        _precondition(stage, row, settings.get("precondition", ""))
    field = settings.get("field", "*").strip()
    step = _step(stage, "field", f"Pass {field} to the recipe")
    if "${" in field:
        _blurred(stage, "its field is a macro", row)
    elif field == "#":
        Effects(row, step, {}, {}).apply(parse_labels("read all columns; only; add #"))
    elif field != "*":
        row.keep(step, [row.find(field)])
    run_recipe(row, stage.name, settings.get("directives", ""), labels)
    return row


def _precondition(stage: Stage, row: Row, expression: str) -> None:
    if expression.strip().lower() not in ("", "false", "true"):
        step = _step(stage, "precondition", f"Precondition: {expression}")
        Effects(row, step, {"exp": [expression]}, {}).apply(parse_labels("read $exp; filter"))
