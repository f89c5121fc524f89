"""The OpenLineage webhook. An event is on disk before it is acknowledged."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.auth.caller import is_admin, key_name
from graph_lineage.api.body_budget import SHARE
from graph_lineage.api.http import json_response, read_body, service_of
from graph_lineage.model.errors import BadInput, TooLarge
from graph_lineage.openlineage.decoding import GZIP_MAGIC, gunzip

Checked = TypeVar("Checked")

_LARGEST_ON_THE_LOOP = 200_000


async def _checked(request: Request, limit: int, check: Callable[[bytes, str], Checked]) -> Checked:
    encoding = request.headers.get("content-encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise BadInput(f"Content-Encoding {encoding[:40]!r} is not supported; use gzip or none")
    charset = request.headers.get("content-type", "").lower().partition("charset=")[2].partition(";")[0].strip(' "')
    body = await read_body(request, limit)
    if body.startswith(GZIP_MAGIC):
        body = await _unzipped(request, body, limit)
    if len(body) <= _LARGEST_ON_THE_LOOP:
        return check(body, charset)
    return await _in_turn(request, partial(check, body, charset))


async def _unzipped(request: Request, body: bytes, limit: int) -> bytes:
    unzip = partial(gunzip, body, on_growth=request.scope[SHARE].grow_to)
    if len(body) <= _LARGEST_ON_THE_LOOP < limit:
        with suppress(TooLarge):
            return unzip(_LARGEST_ON_THE_LOOP)
    return await _in_turn(request, partial(unzip, limit))


async def _in_turn(request: Request, work: Callable[[], Checked]) -> Checked:
    """One large body at a time, since parsed JSON takes many times its size, and the GIL allows no more anyway."""
    return await asyncio.get_running_loop().run_in_executor(request.app.state.large_bodies, work)


async def receive_event(request: Request) -> Response:
    service = service_of(request)
    event = await _checked(request, service.settings.max_event_bytes, service.validation_cache.check)
    await request.app.state.event_guard.require(request.scope, event)
    await request.app.state.batcher.accept(event._replace(sender=key_name(request.scope)))
    return Response(status_code=201)


async def receive_batch(request: Request) -> Response:
    service = service_of(request)
    check = partial(service.intake.check_batch, trusted=is_admin(request.scope))
    accepted, refused = await _checked(request, service.settings.max_batch_bytes, check)
    accepted, forbidden = await request.app.state.event_guard.partition(request.scope, accepted, refused)
    service.metrics.refused(403, len(forbidden))
    refused |= forbidden
    sender = key_name(request.scope)
    signed = [event._replace(sender=sender) if event.received is None else event for event in accepted]
    await asyncio.wrap_future(service.accept(signed))
    return json_response(
        {
            "status": "partial_success" if refused else "success",
            "summary": {
                "received": len(accepted) + len(refused),
                "successful": len(accepted),
                "failed": len(refused),
                "retriable": 0,
                "non_retriable": len(refused),
            },
            "failed_events": [
                {"index": index, "reason": reason, "retriable": False} | ({"status": 403} if index in forbidden else {})
                for index, reason in sorted(refused.items())
            ],
        }
    )


# Some clients follow no redirect, so each path is also served with its trailing slash.
routes = [
    Route(f"{base}/api/v1/lineage{path}{slash}", endpoint, methods=["POST"])
    for base in ("", "/openapi/openlineage")
    for path, endpoint in (("", receive_event), ("/batch", receive_batch))
    for slash in ("", "/")
]
