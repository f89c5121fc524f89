"""GraphQL over HTTP, as its specification has it."""

from functools import partial

import orjson
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.graphql.pools import pool_of
from graph_lineage.api.graphql.requests import answer_request, refusal
from graph_lineage.api.http import RETRY_AFTER, read_body, status_of
from graph_lineage.api.shared_answers import shared_answer
from graph_lineage.model.errors import BadInput, LineageError, Overloaded

_LARGEST_REQUEST = 2**20
_LARGEST_CHECK = 16 * 2**20
"""For `/graphql?check`: a `checkChange` carries events."""

_JSON = "application/json"
_GRAPHQL_RESPONSE = "application/graphql-response+json"
_HEADERS = {"Cache-Control": "no-store", "Vary": "Accept"}
_HEADERS_BY_STATUS = {405: {"Allow": "POST"}, 503: RETRY_AFTER}


async def graphql(request: Request) -> Response:
    media_type = _media_type(request.headers.get("accept", ""))
    status, content = await _answer(request, strict_status=media_type == _GRAPHQL_RESPONSE)
    return Response(content, status, _HEADERS | _HEADERS_BY_STATUS.get(status, {}), media_type)


async def _answer(request: Request, *, strict_status: bool) -> tuple[int, bytes]:
    is_get = request.method != "POST"
    limit = _LARGEST_CHECK if "check" in request.query_params else _LARGEST_REQUEST
    try:
        body = _body_of_get(request) if is_get else await read_body(request, limit)
    except LineageError as error:
        return status_of(error), refusal(error)
    try:
        work = partial(answer_request, body, read_only=is_get, strict_status=strict_status)
        return await shared_answer(request, work, pool_of(body), body)
    except Exception as error:  # Of the queue, or of the worker that was to answer.
        return status_of(error) if strict_status or isinstance(error, Overloaded) else 200, refusal(error)


def _body_of_get(request: Request) -> bytes:
    given = request.query_params
    if "query" not in given:
        raise BadInput("give the query as the parameter `query`, or POST it as JSON")
    try:
        variables = orjson.loads(given.get("variables") or "null")
    except orjson.JSONDecodeError as error:
        raise BadInput(f"the parameter `variables` is not JSON: {error}") from error
    return orjson.dumps({"query": given["query"], "variables": variables, "operationName": given.get("operationName")})


def _media_type(accept: str) -> str:
    """The first of the two that the client names. Clients list them in the order that they prefer."""
    named = (each.partition(";")[0].strip() for each in accept.lower().split(","))
    return next((each for each in named if each in (_JSON, _GRAPHQL_RESPONSE)), _JSON)


routes = [Route("/graphql", graphql, methods=["GET", "POST"])]
