"""One limit on the request bodies that are in memory together, each from its first byte until it is answered."""

import threading

from starlette.types import ASGIApp, Receive, Scope, Send

from graph_lineage.model.errors import Overloaded
from graph_lineage.settings import MEGABYTE, Settings

SHARE = "graph_lineage.body_share"
"""Where `BodyBudgetMiddleware` leaves a request's `Share` in the ASGI scope."""

_RESERVE_BYTES = 16 * MEGABYTE
_ROOM_FOR_OTHERS = 32


class BodyBudget:
    """A body must leave room for 32 more of its size, or else the whole reserve. So larger ones never shut it out."""

    def __init__(self, settings: Settings) -> None:
        largest = max(settings.max_batch_bytes, settings.max_event_bytes, MEGABYTE)
        self._free = max(settings.max_body_memory, largest + _RESERVE_BYTES)
        self._lock = threading.Lock()

    def check(self, held: int, size: int) -> None:
        if size > held and self._free - (size - held) < min(size * _ROOM_FOR_OTHERS, _RESERVE_BYTES):
            raise Overloaded("other requests fill the memory for bodies (--max-body-memory); try again")

    def resize(self, held: int, size: int) -> None:
        with self._lock:
            self.check(held, size)
            self._free -= size - held


class Share:
    """One request's part of the budget."""

    def __init__(self, budget: BodyBudget) -> None:
        self._budget, self._held = budget, 0

    def check(self, size: int) -> None:
        """Takes nothing: a length that is only declared must not keep others out."""
        self._budget.check(self._held, size)

    def grow_to(self, size: int) -> None:
        """One that is refused gives up all it had at once, so that of several growing together, the last gets in."""
        if size > self._held:
            try:
                self._budget.resize(self._held, size)
            except Overloaded:
                self.release()
                raise
            self._held = size

    def release(self) -> None:
        self._budget.resize(self._held, 0)
        self._held = 0


class BodyBudgetMiddleware:
    def __init__(self, app: ASGIApp, budget: BodyBudget) -> None:
        self._app, self._budget = app, budget

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        share = scope[SHARE] = Share(self._budget)
        try:
            await self._app(scope, receive, send)
        finally:
            share.release()
