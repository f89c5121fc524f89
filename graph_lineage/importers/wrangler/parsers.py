"""CDAP's parser plugins. Each makes columns from one field, and they differ in which other columns they pass on."""

from collections.abc import Callable, Sequence

from graph_lineage.importers.wrangler.export import Stage
from graph_lineage.importers.wrangler.plan import Step
from graph_lineage.importers.wrangler.row import Row
from graph_lineage.importers.wrangler.stage_settings import Unreadable, listed, pair, setting
from graph_lineage.importers.wrangler.unseen import ANY_NAME

_LOG_COLUMNS = ("uri", "ip", "browser", "device", "httpStatus", "ts")


def _csv(stage: Stage, row: Row) -> Row:
    """A column that the input has too is passed on, and the rest are parsed."""
    if not stage.columns:
        raise Unreadable("no schema lists its columns")
    arriving = {column.name for column in row.columns} | {setting(stage, "field")}
    parsed = [name for name in stage.columns if name not in arriving]
    return _parse(stage, row, "field", parsed, passes_on=True, guessed=bool(row.unseen))


def _json(stage: Stage, row: Row) -> Row:
    """Without a mapping every column is parsed. With one, the columns that it leaves out are passed on."""
    mapped = [pair(text)[0] for text in listed(stage, "mapping")]
    return _parse(stage, row, "field", mapped or stage.columns, passes_on=bool(mapped))


def _xml(stage: Stage, row: Row) -> Row:
    typed = [pair(text)[0] for text in listed(stage, "fieldTypeMapping")]
    return _parse(stage, row, "input", typed or stage.columns)


def _xml_to_json(stage: Stage, row: Row) -> Row:
    made = setting(stage, "outputField", required=True)
    _parse(stage, row, "inputField", [made], passes_on=True)
    field = setting(stage, "inputField")
    if field != made:
        row.drop(Step(stage.name, "drop", f"Drop {field}"), [it for it in row.columns if it.name == field])
    return row


PARSERS: dict[str, Callable[[Stage, Row], Row]] = {
    "CSVParser": _csv,
    "JSONParser": _json,
    "XMLParser": _xml,
    "XMLMultiParser": lambda stage, row: _parse(stage, row, "field", stage.columns),
    "XMLToJSON": _xml_to_json,
    "LogParser": lambda stage, row: _parse(stage, row, "inputName", _LOG_COLUMNS),
}


def _parse(
    stage: Stage, row: Row, key: str, names: Sequence[str] | None, *, passes_on: bool = False, guessed: bool = False
) -> Row:
    """Makes `names` from the field that the setting `key` names. None stands for names that later stages tell."""
    field = setting(stage, key, required=True)
    if not (column := next((it for it in row.columns if it.name == field), None) or row.find(field)):
        raise Unreadable(f"its input has no field {field!r}")
    step = Step(stage.name, "parse", f"Parse {field} with {stage.plugin}")
    if not passes_on:
        row.columns, row.unseen = [], []
    if names is None:
        row.plan.note(step, "no schema lists its columns, so only those that a later stage names are traced")
        row.open(row.plan.add(step, [column.port]), ANY_NAME)
    elif names:
        if guessed:
            row.plan.note(step, "no schema lists its input, so a column that it passes on is taken for a parsed one")
        draft = row.plan.add(step._replace(approximate=guessed), [column.port])
        # Unlike Wrangler's rows, CDAP's records mind letter case.
        made = dict.fromkeys(names)
        row.columns = [it for it in row.columns if it.name not in made]
        for name in made:
            row.append(draft.emit(name))
    return row
