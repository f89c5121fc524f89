"""The OpenLineage webhook. An event is on disk before it is acknowledged."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.auth.caller import key_name
from graph_lineage.api.http import json_response, read_body, service_of
from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.decoding import GZIP_MAGIC, gunzip

Checked = TypeVar("Checked")

_LARGEST_ON_THE_LOOP = 200_000
_LARGEST_GZIP_ON_THE_LOOP = 200


async def _checked(request: Request, limit: int, check: Callable[[bytes, str], Checked]) -> Checked:
    encoding = request.headers.get("content-encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise BadInput(f"Content-Encoding {encoding[:40]!r} is not supported; use gzip or none")
    charset = request.headers.get("content-type", "").lower().partition("charset=")[2].partition(";")[0].strip(' "')
    body = await read_body(request, limit)
    zipped = body.startswith(GZIP_MAGIC)

    def decode() -> Checked:
        return check(gunzip(body, limit) if zipped else body, charset)

    is_small = len(body) <= (_LARGEST_GZIP_ON_THE_LOOP if zipped else _LARGEST_ON_THE_LOOP)
    return decode() if is_small else await run_in_threadpool(decode)


async def receive_event(request: Request) -> Response:
    service = service_of(request)
    event = await _checked(request, service.settings.max_event_bytes, service.validation_cache.check)
    await request.app.state.event_guard.require(request.scope, event)
    await request.app.state.batcher.accept(event._replace(sender=key_name(request.scope)))
    return Response(status_code=201)


async def receive_batch(request: Request) -> Response:
    service = service_of(request)
    accepted, refused = await _checked(request, service.settings.max_batch_bytes, service.intake.check_batch)
    accepted, forbidden = await request.app.state.event_guard.sift(request.scope, accepted, refused)
    service.metrics.refused(403, len(forbidden))
    refused |= forbidden
    sender = key_name(request.scope)
    await asyncio.wrap_future(service.accept([event._replace(sender=sender) for event in accepted]))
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
