"""GraphQL over HTTP."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.graphql.lanes import lane_of
from graph_lineage.api.graphql.requests import answer_request, refusal
from graph_lineage.api.http import RETRY_AFTER, read_body, read_graph
from graph_lineage.model.errors import Overloaded, TooLarge

_LARGEST_REQUEST = 2**20
_LARGEST_CHECK = 16 * 2**20
"""For `/graphql?check`: a `checkChange` carries events."""


async def graphql(request: Request) -> Response:
    try:
        body = await read_body(request, _LARGEST_CHECK if "check" in request.query_params else _LARGEST_REQUEST)
    except TooLarge as error:
        return Response(refusal(error), 413, media_type="application/json")
    except Overloaded as error:
        return _try_later(error)
    try:
        status, content = await read_graph(request, partial(answer_request, body), lane_of(body))
    except Overloaded as error:
        return _try_later(error)
    except Exception as error:  # Of the queue, or of the worker that was to answer.
        status, content = 200, refusal(error)
    return Response(content, status, media_type="application/json")


def _try_later(error: Overloaded) -> Response:
    return Response(refusal(error), 503, RETRY_AFTER, "application/json")


routes = [Route("/graphql", graphql, methods=["POST"])]
