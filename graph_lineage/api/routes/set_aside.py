"""Events that could not be projected: list them, read one, try it again, or dismiss it."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.http import json_response, service_of
from graph_lineage.ingest.unreadable import as_received
from graph_lineage.journal.store import Entry, SetAside
from graph_lineage.model.errors import BadInput, NotFound
from graph_lineage.model.secrets import redact_json, redact_text
from graph_lineage.model.time import format_instant
from graph_lineage.openlineage.decoding import DEEPEST_NESTING, canonical, parse_json

_PAGE = 1000
_BASE = "/api/v1/admin/set-aside"


def _position(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise BadInput(f"{text[:40]!r} is not the position of an event")
    return int(text)


def _entry(request: Request) -> Entry:
    position = _position(request.path_params["position"])
    journal = service_of(request).journal
    listed = [each.position for each in journal.list_set_aside(position - 1, 1)]
    if listed == [position] and (entry := journal.entry(position)):
        return entry
    raise NotFound(f"event {position} is not set aside")


def _described(event: SetAside) -> dict[str, Any]:
    return {"position": event.position, "received": format_instant(event.received), "reason": event.reason}


def listing(request: Request) -> Response:
    found = service_of(request).journal.list_set_aside(_position(request.query_params.get("after", "0")), _PAGE)
    return json_response({"events": [_described(each) for each in found]})


def content(request: Request) -> Response:
    return redacted(_entry(request))


def redacted(entry: Entry) -> Response:
    if entry.damage:
        raise NotFound(f"{entry.damage}, so its content is lost until it is sent again")
    body = as_received(entry.body)
    try:
        document = parse_json(body)
        canonical(document, DEEPEST_NESTING)
        return json_response(redact_json(document))
    except BadInput:
        text = redact_text(body.decode(errors="backslashreplace"))
        return Response(text, media_type="text/plain", headers={"X-Content-Type-Options": "nosniff"})


def retry(request: Request) -> Response:
    service, entry = service_of(request), _entry(request)
    service.projector.retry(entry)
    left = [each for each in service.journal.list_set_aside(entry.position - 1, 1) if each.position == entry.position]
    return json_response({"projected": not left, "reason": left[0].reason if left else None})


def dismiss(request: Request) -> Response:
    service_of(request).journal.unlist_set_aside(_entry(request).position)
    return json_response({"dismissed": True})


routes = [
    Route(_BASE, listing),
    Route(_BASE + "/{position}", content),
    Route(_BASE + "/{position}/retry", retry, methods=["POST"]),
    Route(_BASE + "/{position}/dismiss", dismiss, methods=["POST"]),
]
