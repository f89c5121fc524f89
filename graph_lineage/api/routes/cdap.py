"""CDAP's routes. The raw path is split before it is decoded, so a name may hold a slash or be `lineage`."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import unquote

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.cdap import datasets, fields, metadata, operations
from graph_lineage.api.cdap.question import Question
from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.inputs import FieldRef
from graph_lineage.api.http import (
    CDAP_STALE_HEADER,
    CDAP_TRUNCATED_HEADER,
    in_query_thread,
    json_response,
    read_body,
    read_graph,
    service_of,
)
from graph_lineage.api.query_queue import Pool
from graph_lineage.model.names import DatasetName
from graph_lineage.services.annotations import LARGEST_ANNOTATION

_PREFIX = "/v3/namespaces/"
_COLLECTIONS = ("datasets", "endpoints", "streams")
_COLUMN_WORDS = ("field", "fields", "columns")
_NO_ROUTE = "no such CDAP route; a slash in a name must be written %2F"


async def cdap(request: Request) -> Response:
    raw = request.scope["raw_path"].decode(errors="replace").partition(_PREFIX)[2].removesuffix("/")
    match [unquote(segment) for segment in raw.split("/")]:
        case [namespace, collection, name, *rest] if collection in _COLLECTIONS:
            if target := _metadata_target(namespace, name, rest):
                return await _metadata(request, target)
            return await _lineage(request, namespace, name, collection, rest)
    raise HTTPException(404, _NO_ROUTE)


def _view(collection: str, rest: list[str]) -> tuple[Callable[[Question], Any], str]:
    """What answers, and the field that it is about."""
    match rest:
        case ["lineage"]:
            return datasets.dataset_lineage, ""
        case ["lineage", "allfieldlineage"]:
            return fields.dataset_summary, ""
        case ["lineage", "fields"]:
            return fields.field_names, ""
        case ["lineage", "fields", field]:
            return fields.field_summary, field
        case ["lineage", "fields", field, "operations"]:
            return operations.operation_details, field
        case ["fields"]:
            return fields.field_times, ""
        case ["properties"]:
            return operations.run_properties, ""
        case ["fields", "lineage"]:
            return fields.field_maps, ""
        case ["fields", field, "lineage"] if collection == "endpoints":
            return operations.field_steps, field
        case ["fields" | "columns", field, "lineage"]:
            return operations.field_paths, field
    raise HTTPException(404, _NO_ROUTE)


async def _lineage(request: Request, namespace: str, name: str, collection: str, rest: list[str]) -> Response:
    view, field = _view(collection, rest)
    _allow(request, "GET")
    dataset = service_of(request).naming.dataset(namespace, name)
    return await read_graph(request, partial(_answer, view, dataset, field, timed=rest[0] == "lineage"))


def _answer(
    view: Callable[[Question], Any], dataset: DatasetName, field: str, context: Context, *, timed: bool
) -> Response:
    question = Question(context.session, dataset, field, QueryParams(context.request["query_string"]), timed=timed)
    content = view(question)
    return _marked(content, stale=context.stale, truncated=question.period.truncated)


def _marked(content: Any, *, stale: bool, truncated: bool = False) -> Response:
    marks = {CDAP_TRUNCATED_HEADER: truncated, CDAP_STALE_HEADER: stale}
    return json_response(content, headers={header: "true" for header, marked in marks.items() if marked})


def _metadata_target(namespace: str, dataset: str, rest: list[str]) -> metadata.Target | None:
    match rest:
        case [word, field, "metadata", *part] if word in _COLUMN_WORDS and len(part) <= 2:
            if not part or (part[0] in ("tags", "properties") and all(part)):
                return metadata.Target(
                    FieldRef(namespace=namespace, dataset=dataset, field=field), *[*part, "", ""][:2]
                )
    return None


async def _metadata(request: Request, target: metadata.Target) -> Response:
    _allow(request, *(["DELETE"] if target.name else ["GET", "POST", "DELETE"] if target.part else ["GET", "DELETE"]))
    context = Context(service_of(request), request.scope)
    if request.method == "POST":
        body = await read_body(request, LARGEST_ANNOTATION)
        await in_query_thread(request, lambda: metadata.add_metadata(context, target, body), Pool.CHANGE)
    elif request.method == "DELETE":
        await in_query_thread(request, lambda: metadata.remove_metadata(context, target), Pool.CHANGE)
    else:
        found = await in_query_thread(request, lambda: metadata.read_metadata(context, target, request.query_params))
        return _marked(found, stale=context.stale)
    return Response()


def _allow(request: Request, *methods: str) -> None:
    if request.method.replace("HEAD", "GET") not in methods:
        raise HTTPException(405, f"this route takes {', '.join(methods)}", {"Allow": ", ".join(methods)})


routes = [Route(_PREFIX + "{rest:path}", cdap, methods=["GET", "POST", "DELETE"])]
