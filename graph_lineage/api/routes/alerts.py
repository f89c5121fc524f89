"""Alert rules, for admins. Only the answer that makes a rule holds its secret, and none holds its URL."""

from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.alerts.rules import Rule, decode_rule
from graph_lineage.alerts.targets import origin_of, parse_target
from graph_lineage.api.http import json_response, read_body, service_of

_BASE = "/api/v1/admin/alerts"
_LARGEST_REQUEST = 2**18


def _described(rule: Rule) -> dict[str, Any]:
    scope, target = msgspec.to_builtins(rule.scope), origin_of(parse_target(rule.url))
    return {"id": rule.id, "kinds": rule.kinds, "scope": scope, "format": rule.format, "target": target}


def listing(request: Request) -> Response:
    rules = [
        _described(rule) | {"waiting": stored.waiting, "failures": stored.failures, "problem": stored.problem or None}
        for rule, stored in service_of(request).alerting.rules()
    ]
    return json_response({"rules": rules})


async def add(request: Request) -> Response:
    asked = decode_rule(await read_body(request, _LARGEST_REQUEST))
    service = service_of(request)
    rule, is_new = await run_in_threadpool(service.alerting.add, asked)
    warnings = await run_in_threadpool(service.alerting.warnings, rule.scope, service.session)
    made_secret = rule.secret if is_new and rule.secret != asked.secret else None
    answer = _described(rule) | {"new": is_new, "secret": made_secret, "warnings": warnings}
    return json_response(answer, headers={"Cache-Control": "no-store"})


def remove(request: Request) -> Response:
    service_of(request).alerting.remove(request.path_params["rule"])
    return json_response({"removed": True})


def test(request: Request) -> Response:
    failure = service_of(request).alerting.test(request.path_params["rule"])
    return json_response({"delivered": not failure, "problem": failure.problem if failure else None})


routes = [
    Route(_BASE, listing),
    Route(_BASE, add, methods=["POST"]),
    Route(_BASE + "/{rule}/remove", remove, methods=["POST"]),
    Route(_BASE + "/{rule}/test", test, methods=["POST"]),
]
