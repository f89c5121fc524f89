"""Starts a query again in another process once it proves large, so that the webhook keeps its interpreter."""

from time import monotonic

from graph_lineage.api.bounds import BOUNDS
from graph_lineage.api.door.scopes import HELD_SCOPES
from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.requests import answer_request, refusal
from graph_lineage.graph.timed_reads import TooHeavy


def answer_where_it_fits(body: bytes, context: Context) -> tuple[int, bytes]:
    try:
        return answer_request(body, context)
    except TooHeavy:
        stale, deadline = context.stale, context.snapshot.deadline
        context.refresh()
    spare = context.server.spare
    assert spare and deadline
    request = {name: context.request[name] for name in (BOUNDS, HELD_SCOPES) if name in context.request}
    try:
        with spare.turn(deadline - monotonic()) as child:
            answer: tuple[int, bytes] = child.call("answer", body, request, deadline - monotonic(), stale)
    except Exception as error:
        return 200, refusal(error)
    return answer
