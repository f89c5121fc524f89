"""Starts a query again in another process once it proves large, so that the webhook keeps its interpreter."""

from collections.abc import Mapping
from time import monotonic

from graph_lineage.api.bounds import BOUNDS
from graph_lineage.api.door.scopes import HELD_SCOPES
from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.requests import answer_request, refusal
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.service import Service

_GRACE_SECONDS = 30.0


def answer_where_it_fits(body: bytes, service: Service, request: Mapping[str, object]) -> tuple[int, bytes]:
    if service.spare:
        context = Context(service, request, light=True)
        try:
            return answer_request(body, context)
        except TooHeavy:
            stale, seconds = context.stale, (context.snapshot.deadline or 0) - monotonic()
            del context
        passed_on = {name: request[name] for name in (BOUNDS, HELD_SCOPES) if name in request}
        try:
            answer: tuple[int, bytes] | None = service.spare.call_if_free(
                "answer", body, passed_on, seconds, stale, longest=seconds + _GRACE_SECONDS
            )
        except Exception as error:
            return 200, refusal(error)
        if answer:
            return answer
    return answer_request(body, Context(service, request))
