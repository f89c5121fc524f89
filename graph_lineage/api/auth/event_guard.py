"""Refuses the events that a key may not send, before they reach the journal."""

from collections.abc import Mapping
from typing import Any

import orjson
from starlette.concurrency import run_in_threadpool

from graph_lineage.api.auth.caller import CALLER, Caller, is_admin
from graph_lineage.api.auth.scopes import Forbidden
from graph_lineage.journal.store import NewEvent
from graph_lineage.openlineage.admin_events import admin_facet
from graph_lineage.openlineage.namespace_limits import overreach
from graph_lineage.openlineage.naming import Naming
from graph_lineage.openlineage.translation import Translator
from graph_lineage.settings import Settings

_LONGEST_SHOWN = 200


class EventGuard:
    def __init__(self, settings: Settings) -> None:
        self._translator = Translator(Naming(settings.namespace_map), settings.role_prefix)

    async def require(self, request: Mapping[str, Any], event: NewEvent) -> None:
        if reasons := await self._reasons(request, {0: event}):
            raise Forbidden(reasons[0])

    async def partition(
        self, request: Mapping[str, Any], events: list[NewEvent], invalid: Mapping[int, str]
    ) -> tuple[list[NewEvent], dict[int, str]]:
        """Of a batch's valid events, those allowed, and by index in the batch the reason for each other one."""
        indexes = (index for index in range(len(events) + len(invalid)) if index not in invalid)
        indexed = dict(zip(indexes, events, strict=True))
        reasons = await self._reasons(request, indexed)
        return [event for index, event in indexed.items() if index not in reasons], reasons

    def refusal(self, request: Mapping[str, Any], event: NewEvent) -> str | None:
        """For a thread that may take its time."""
        return None if is_admin(request) else self._reason(request[CALLER], event.body)

    async def _reasons(self, request: Mapping[str, Any], events: Mapping[int, NewEvent]) -> dict[int, str]:
        if is_admin(request):
            return {}
        caller: Caller = request[CALLER]

        def reasons() -> dict[int, str]:
            return {index: reason for index, event in events.items() if (reason := self._reason(caller, event.body))}

        # Only a limited key's events are translated here, which is too slow for the event loop.
        return await run_in_threadpool(reasons) if caller.namespaces else reasons()

    def _reason(self, caller: Caller, body: bytes) -> str | None:
        if facet := admin_facet(body):
            return f"an event with the facet {facet} needs a key with the admin scope"
        if not caller.namespaces:
            return None
        facts = self._translator.translate(orjson.loads(body))
        if found := overreach(facts, caller.namespaces, self._translator.naming):
            namespace, change = found
            return f"the event {change} in the namespace {namespace[:_LONGEST_SHOWN]!r}, which this key may not change"
        return None
