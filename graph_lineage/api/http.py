"""What the routes share: the service, request bodies, and errors as responses."""

import io
from collections.abc import Callable
from typing import Any, TypeVar

import orjson
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from graph_lineage.api.body_budget import SHARE, Share
from graph_lineage.api.dispatch import Dispatcher, Work
from graph_lineage.api.query_queue import Pool, QueryQueue
from graph_lineage.model.errors import LineageError, Overloaded, TooLarge
from graph_lineage.openlineage.decoding import size_text
from graph_lineage.server.service import Service

Result = TypeVar("Result")

CDAP_STALE_HEADER = "X-Lineage-Stale"
CDAP_TRUNCATED_HEADER = "X-Lineage-Truncated"
RETRY_AFTER = {"Retry-After": "1"}
_STATUS = {
    "BAD_INPUT": 400,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "CONFLICT": 409,
    "TOO_LARGE": 413,
    "UNAVAILABLE": 503,
    "TIMEOUT": 504,
}


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def queue_of(request: Request) -> QueryQueue:
    queue: QueryQueue = request.app.state.queue
    return queue


async def in_query_thread(request: Request, work: Callable[[], Result], pool: Pool = Pool.READ) -> Result:
    """Queries run beside the event loop, which stays free to acknowledge events."""
    return await queue_of(request).run(request.scope, work, pool)


def dispatcher_of(request: Request) -> Dispatcher:
    dispatcher: Dispatcher = request.app.state.dispatcher
    return dispatcher


async def read_graph(request: Request, work: Work[Result], pool: Pool = Pool.READ) -> Result:
    return await in_query_thread(request, lambda: dispatcher_of(request).answer(work, request.scope), pool)


async def read_body(request: Request, limit: int) -> bytes:
    """Refuses a body past the limit or the budget as soon as that is known, without holding the rest."""
    declared = request.headers.get("content-length", "")
    share: Share = request.scope[SHARE]
    size, more = 0, True

    async def take_chunk(body: io.BytesIO | None) -> None:
        # Not `request.stream()`, which keeps each chunk until the next: 300 MB over a thousand connections.
        nonlocal size, more
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        size, more = size + len(message.get("body", b"")), message.get("more_body", False)
        _check_size(size, limit)
        if body:
            share.grow_to(size)
            body.write(message.get("body", b""))

    try:
        _check_size(expected := int(declared) if declared.isdecimal() else 0, limit)
        share.check(expected)
        with io.BytesIO() as body:  # Unlike a bytearray, it becomes bytes without a copy.
            while more:
                await take_chunk(body)
            return body.getvalue()
    except Overloaded as error:
        refusal = str(error)
    # Many clients read no answer before they have sent everything, and would see only a broken connection.
    while more and (size or "expect" not in request.headers):
        await take_chunk(None)
    raise Overloaded(refusal)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"the body is over the limit of {size_text(limit)}")


def json_response(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps(content), status, headers, "application/json")


def status_of(error: Exception) -> int:
    return _STATUS.get(error.code, 500) if isinstance(error, LineageError) else 500


def error_response(error: LineageError) -> Response:
    """One line, since producers log no more than that."""
    status = status_of(error)
    return json_response({"error": str(error)}, status, RETRY_AFTER if status == 503 else None)
