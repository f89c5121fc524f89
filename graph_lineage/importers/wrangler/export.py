"""Reads the JSON that CDAP and Cloud Data Fusion export for a pipeline."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from graph_lineage.model.errors import BadInput, TooLarge

MOST_STAGES = 1_000
_MACRO = re.compile(r"\$\{([^${}]*)\}")
_DEEPEST_MACRO = 10


@dataclass(frozen=True)
class Stage:
    name: str
    plugin: str
    type: str
    properties: Mapping[str, str]
    columns: list[str] | None
    """Of its output, where the export says."""
    input_columns: Mapping[str, list[str]]
    upstream: tuple[str, ...]


@dataclass(frozen=True)
class Pipeline:
    name: str
    streaming: bool
    stages: tuple[Stage, ...]
    """Each after those that feed it."""


def read_export(text: str, macros: Mapping[str, str]) -> Pipeline:
    export = _json(text, "the pipeline")
    if isinstance(export, dict) and isinstance(export.get("configuration"), str):
        # The REST API gives a deployed pipeline this way.
        export["config"] = _json(export["configuration"], "the configuration")
    match export:
        case {"config": {"stages": [_, *_] as stages} as config}:
            artifact = export.get("artifact")
            streaming = isinstance(artifact, dict) and artifact.get("name") == "cdap-data-streams"
        case {"stages": [_, *_] as stages} as config:
            # CDAP's hub holds the config alone, without the artifact that tells a realtime pipeline.
            streaming = None
        case _:
            raise BadInput("this is not an exported pipeline: it has no config.stages, and no stages at the top")
    if len(stages) > MOST_STAGES:
        raise TooLarge(f"a pipeline may have at most {MOST_STAGES:,} stages")
    named = _by_name(stages)
    upstream = _upstream(config.get("connections") or [], named)
    try:
        order = list(TopologicalSorter(upstream).static_order())
    except CycleError as error:
        raise BadInput(f"the stages form a cycle: {' -> '.join(map(repr, error.args[1]))}") from None
    ordered = tuple(_stage(named[name], tuple(upstream[name]), macros) for name in order)
    if streaming is None:
        streaming = any(stage.type == "streamingsource" for stage in ordered)
    return Pipeline(str(export.get("name") or ""), streaming, ordered)


def _json(text: str, what: str) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise BadInput(f"{what} is not JSON: {error}") from None
    except (RecursionError, ValueError):
        raise BadInput(f"{what} nests too deeply, or holds a huge number or half a surrogate pair") from None
    return value


def _by_name(stages: list[Any]) -> dict[str, dict[str, Any]]:
    named: dict[str, dict[str, Any]] = {}
    for position, stage in enumerate(stages):
        match stage:
            case {"name": str(name), "plugin": {"name": str(), "type": str()}} if name:
                if named.setdefault(name, stage) is not stage:
                    raise BadInput(f"two stages are named {name!r}")
            case _:
                raise BadInput(f"stages[{position}] needs a name, a plugin.name and a plugin.type")
    return named


def _upstream(connections: Any, named: Mapping[str, Any]) -> dict[str, dict[str, None]]:
    upstream: dict[str, dict[str, None]] = {name: {} for name in named}
    for position, connection in enumerate(connections if isinstance(connections, list) else [None]):
        match connection:
            case {"from": str(source), "to": str(target)}:
                if unknown := [name for name in (source, target) if name not in named]:
                    raise BadInput(f"connections[{position}] names {unknown[0]!r}, which is not a stage")
                upstream[target][source] = None
            case _:
                raise BadInput(f"connections[{position}] needs the stage names `from` and `to`")
    return upstream


def _stage(stage: dict[str, Any], upstream: tuple[str, ...], macros: Mapping[str, str]) -> Stage:
    name, plugin = stage["name"], stage["plugin"]
    given = plugin.get("properties") or {}
    if not isinstance(given, dict):
        raise BadInput(f"stage {name!r}: plugin.properties must be an object")
    properties = {
        key: _filled(value, macros) if isinstance(value, str) else json.dumps(value)
        for key, value in given.items()
        if value not in (None, "")
    }
    what = f"the schema of stage {name!r}"
    outputs = list(_schemas(stage.get("outputSchema"), what, macros).values())
    # A splitter has one schema for each port.
    listed = list(dict.fromkeys(column for columns in outputs for column in columns))
    try:
        own = _columns(properties.get("schema"), what, macros)
    except BadInput:
        if plugin["name"] == "Wrangler":
            raise
        own = None  # In database plugins, `schema` can be the name of one.
    inputs = _schemas(stage.get("inputSchema"), f"the input schema of stage {name!r}", macros)
    return Stage(name, plugin["name"], plugin["type"].lower(), properties, own or listed or None, inputs, upstream)


def _schemas(given: Any, what: str, macros: Mapping[str, str]) -> dict[str, list[str]]:
    entries = given if isinstance(given, list) else [{"schema": given}]
    schemas = {str(it.get("name")): _columns(it.get("schema"), what, macros) for it in entries if isinstance(it, dict)}
    return {name: columns for name, columns in schemas.items() if columns}


def _columns(schema: Any, what: str, macros: Mapping[str, str]) -> list[str] | None:
    if isinstance(schema, str):
        schema = _filled(schema, macros).strip()
        schema = _json(schema, what) if schema and not schema.startswith("${") else None
    match schema:
        case None | "" | {"fields": []}:
            return None
        case {"fields": list(fields)}:
            names = [field.get("name") if isinstance(field, dict) else None for field in fields]
            if all(name and isinstance(name, str) for name in names):
                return None if any("${" in str(name) for name in names) else [str(name) for name in names]
    raise BadInput(f"{what} is not a record with named fields")


def _filled(text: str, macros: Mapping[str, str]) -> str:
    for _ in range(_DEEPEST_MACRO if macros else 0):
        text = _MACRO.sub(lambda macro: macros.get(macro[1], macro[0]), text)
    return text
