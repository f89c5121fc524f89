"""A column's tags and properties. People's annotations are CDAP's USER scope, and producers' tags its SYSTEM scope."""

from typing import Any, NamedTuple

import orjson
from starlette.datastructures import QueryParams

from graph_lineage.api.annotations import annotate
from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.inputs import FieldRef
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.errors import BadInput, Unavailable
from graph_lineage.openlineage.decoding import parse_json

_SCOPES = ("SYSTEM", "USER")


class Target(NamedTuple):
    field: FieldRef
    part: str
    """`tags`, `properties`, or nothing for both."""
    name: str
    """Of one tag or property, or nothing for all."""


def read_metadata(context: Context, target: Target, query: QueryParams) -> Any:
    scope = query.get("scope", "").upper()
    if scope and scope not in _SCOPES:
        raise BadInput("scope must be user or system")
    field = target.field.require(context)
    scoped = {name: _in_scope(context, field, name) for name in ([scope] if scope else _SCOPES)}
    if query.get("responseFormat", "v5") != "v5":
        tags = [{"name": tag, "scope": name} for name, (found, _) in scoped.items() for tag in found]
        properties = [
            {"name": key, "value": value, "scope": name}
            for name, (_, it) in scoped.items()
            for key, value in it.items()
        ]
        return {"tags": tags * (target.part != "properties"), "properties": properties * (target.part != "tags")}
    if target.part == "tags":
        return sorted({tag for found, _ in scoped.values() for tag in found})
    if target.part == "properties":
        return {key: value for _, found in scoped.values() for key, value in found.items()}
    details = {"namespace": field.dataset.name.namespace, "dataset": field.dataset.name.name, "field": field.name}
    return [
        {
            "metadataEntity": {"details": details, "type": "field"},
            "scope": name,
            "properties": found[1],
            "tags": found[0],
        }
        for name, found in scoped.items()
    ]


def add_metadata(context: Context, target: Target, body: bytes) -> None:
    given = parse_json(body)
    if target.part == "tags":
        if not isinstance(given, list) or not all(isinstance(tag, str) for tag in given):
            raise BadInput('the body must be a list of tags, like ["pii"]')
        annotate(context, target.field, given, [], None)
    elif isinstance(given, dict):
        annotate(context, target.field, [], [], given)
    else:
        raise BadInput('the body must be an object of properties, like {"owner": "hr"}')


def remove_metadata(context: Context, target: Target) -> None:
    if context.session.stale:
        raise Unavailable("the graph is behind, and may not show all that there is to delete: try again")
    noted = _in_scope(context, target.field.require(context), "USER")
    tags, properties = ([name for name in names if target.name in ("", name)] for names in noted)
    removed = [] if target.part == "properties" else tags
    annotate(context, target.field, [], removed, None if target.part == "tags" else dict.fromkeys(properties))


def _in_scope(context: Context, field: FieldView, scope: str) -> tuple[list[str], dict[str, str]]:
    """CDAP's tags have no values, so a producer's tag with a value other than `true` is a property too."""
    view = field.dataset
    found = context.session.describer.tags(view)
    stated = found.annotated if scope == "USER" else found.stated
    tags = [tag for tag in stated if tag.field and view.field(tag.field) is field]
    values = (
        context.session.describer.properties(field)
        if scope == "USER"
        else {it.key: it.value for it in tags if it.value not in ("", "true")}
    )
    texts = {name: it if isinstance(it, str) else orjson.dumps(it).decode() for name, it in values.items()}
    return sorted({tag.key for tag in tags}), texts
