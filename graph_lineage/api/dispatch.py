"""Starts a query again in another process once it proves large, so that the webhook keeps its interpreter."""

from collections.abc import Mapping
from time import monotonic

from graph_lineage.api.bounds import BOUNDS
from graph_lineage.api.door.scopes import HELD_SCOPES
from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.requests import answer_request, refusal
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.model.memo import Memo
from graph_lineage.model.names import digest_of
from graph_lineage.service import Service

_GRACE_SECONDS = 30.0
_REMEMBERED_REQUESTS = 1_000


class Dispatcher:
    def __init__(self, service: Service) -> None:
        self._service = service
        # Dashboards repeat their requests, which need not prove large each time.
        self._large: Memo[bytes, bool] = Memo(_REMEMBERED_REQUESTS)

    def answer(self, body: bytes, request: Mapping[str, object]) -> tuple[int, bytes]:
        return self._answer_lightly(body, request) or answer_request(body, Context(self._service, request))

    def _answer_lightly(self, body: bytes, request: Mapping[str, object]) -> tuple[int, bytes] | None:
        """None if there is no child, or it is busy."""
        service, spare = self._service, self._service.spare
        if spare is None:
            return None
        if spare.running and self._large.get(digest_of(body)):
            stale, seconds = not service.catch_up(service.settings.read_wait), service.settings.query_timeout
        else:
            context = Context(service, request, light=True)
            try:
                return answer_request(body, context)
            except TooHeavy:
                stale, seconds = context.stale, (context.snapshot.deadline or 0) - monotonic()
            del context
            self._large.put(digest_of(body), True)
        passed_on = {name: request[name] for name in (BOUNDS, HELD_SCOPES) if name in request}
        try:
            answer: tuple[int, bytes] | None = spare.call_if_free(
                "answer", body, passed_on, seconds, stale, longest=seconds + _GRACE_SECONDS
            )
        except Exception as error:
            return 200, refusal(error)
        return answer
