"""GraphQL over HTTP."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.graphql.heavy import Dispatcher
from graph_lineage.api.graphql.requests import refusal
from graph_lineage.api.http import in_query_thread, read_body
from graph_lineage.model.errors import TooLarge

_LARGEST_REQUEST = 2**20


async def graphql(request: Request) -> Response:
    try:
        body = await read_body(request, _LARGEST_REQUEST)
    except TooLarge as error:
        return Response(refusal(error), 413, media_type="application/json")
    dispatcher: Dispatcher = request.app.state.dispatcher
    status, content = await in_query_thread(request, lambda: dispatcher.answer(body, request.scope))
    return Response(content, status, media_type="application/json")


routes = [Route("/graphql", graphql, methods=["POST"])]
