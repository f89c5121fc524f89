"""From a request's bytes to its answer's, with errors that have a code and show no internals."""

import logging
from typing import Any

import orjson
import strawberry
from graphql import GraphQLError
from strawberry.exceptions import StrawberryGraphQLError
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from graph_lineage.api.auth.scopes import Forbidden
from graph_lineage.api.graphql.context import Context, Root
from graph_lineage.api.graphql.schema import schema
from graph_lineage.graph.materialized import NeedsView
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.model.errors import UNEXPECTED, BadInput, GraphChanged, LineageError, NotFound, noting_staleness
from graph_lineage.model.secrets import redact_text
from graph_lineage.openlineage.decoding import parse_json
from graph_lineage.util.runtime import RequestGarbage

_log = logging.getLogger(__name__)

_TRIES = 3
_garbage = RequestGarbage()


def answer_request(
    body: bytes,
    context: Context,
    schema: strawberry.Schema = schema,
    *,
    read_only: bool = False,
    strict_status: bool = False,
) -> tuple[int, bytes]:
    """The HTTP status and body. Raises TooHeavy if `context` is light and the query is not.

    `strict_status`: a request that never ran gets 400, as application/graphql-response+json asks.
    """
    _garbage.add(len(body))
    try:
        query, variables, operation = _parts(parse_json(body))
    except LineageError as error:
        return 400, refusal(error)
    allowed = [OperationType.QUERY] if read_only else None
    for tries_left in reversed(range(_TRIES)):
        try:
            with context.opened:
                result = schema.execute_sync(query, variables, context, Root(context=context), operation, allowed)
        except InvalidOperationTypeError:
            return 405, refusal(BadInput("a mutation must be sent with POST"))
        errors = result.errors or []
        causes = [_cause(error) for error in errors]
        if not tries_left or not any(isinstance(cause, GraphChanged) for cause in causes):
            break
        context.restart()
    if heavy := [type(cause) for cause in causes if isinstance(cause, TooHeavy)]:
        raise NeedsView if NeedsView in heavy else TooHeavy
    _log_first_fault(causes)
    # Only errors of execution have a path. A request that never ran has no `data`.
    ran = result.data is not None or any(error.path for error in errors)
    answer: dict[str, Any] = {"data": result.data} if ran else {}
    if errors:
        shown = (_shown(noting_staleness(cause) if context.stale else cause) for cause in causes)
        answer["errors"] = [error.formatted | each for error, each in zip(errors, shown, strict=True)]
    if extensions := (result.extensions or {}) | ({"stale": True} if context.stale else {}):
        answer["extensions"] = extensions
    refused = 403 if causes and isinstance(causes[0], Forbidden) else 400 if strict_status else 200
    content = orjson.dumps(answer)
    if result.data:
        result.data.clear()  # Strawberry keeps it in a reference cycle, which only the garbage collector would free.
    return 200 if ran else refused, content


def refusal(error: Exception) -> bytes:
    _log_first_fault([error])
    return orjson.dumps({"errors": [_shown(error)]})


def _parts(request: Any) -> tuple[str, dict[str, Any], str | None]:
    if not isinstance(request, dict) or not isinstance(request.get("query"), str):
        raise BadInput('the body must be a JSON object with a "query" string')
    if not request["query"]:
        raise BadInput("the query is empty")
    variables, operation = request.get("variables") or {}, request.get("operationName")
    if not isinstance(variables, dict) or not isinstance(operation, str | None):
        raise BadInput('"variables" must be an object, and "operationName" a string')
    return request["query"], variables, operation or None


def _cause(error: GraphQLError) -> Exception:
    """What our code raised. An invalid document or variable is its own cause, since its message says where it is."""
    is_invalid_request = error.nodes and not error.path
    return error if is_invalid_request else error.original_error or error


def _shown(error: Exception) -> dict[str, Any]:
    if isinstance(error, GraphQLError):
        # Strawberry raises its own kind for a permission class that refuses.
        code = Forbidden.code if isinstance(error, StrawberryGraphQLError) else BadInput.code
        return {"message": redact_text(error.message), "extensions": {"code": code, **(error.extensions or {})}}
    if isinstance(error, LineageError):
        suggestions = {"suggestions": error.suggestions} if isinstance(error, NotFound) else {}
        return {"message": str(error), "extensions": {"code": error.code, **suggestions}}
    return {"message": UNEXPECTED, "extensions": {"code": "INTERNAL"}}


def _log_first_fault(errors: list[Exception]) -> None:
    """One fault in a resolver may repeat for every object of a list."""
    if fault := next((error for error in errors if not isinstance(error, GraphQLError | LineageError)), None):
        _log.error("a query failed unexpectedly", exc_info=fault)
