"""The last answers to queries, for clients that say with `Cache-Control: max-stale` that an old one will do."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

import orjson

from graph_lineage.model.errors import LineageError, NotFound, TimedOut
from graph_lineage.util.memo import Memo

Answer = tuple[int, bytes]
"""An HTTP status and a GraphQL response."""
Ask = Callable[[], Awaitable[Answer]]

SLOW_SECONDS = 0.25
_KEPT_BYTES = 32 * 2**20
_LEAST_WEIGHT = 4096
_MOST_REFRESHES = 32
"""Those that wait count against `--max-queued-queries`."""
_LEAST_COOLDOWN_SECONDS = 3.0
"""So that many dashboards cost little more than one, on the benchmark's rows with 20."""
_COOLDOWN = 3
"""After a refresh, none of that query starts for so many times as long as it took.

The shorter of its last two times counts, since only the first answer from a materialized view is slow.
"""


class _Entry(NamedTuple):
    body: bytes
    asked: float
    seconds: float
    """How long it took."""
    cooldown: float


class ResponseCache:
    """For one event loop."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._kept: Memo[Hashable, _Entry] = Memo(_KEPT_BYTES)
        self._refreshing: dict[Hashable, asyncio.Task[Answer | None]] = {}

    async def answer(self, key: Hashable, max_stale: float, ask: Ask, ask_in_background: Ask) -> Answer:
        """`ask_in_background` may take longer than the timeout."""
        kept, asked = self._kept.get(key), monotonic()
        if kept and asked - kept.asked <= max_stale:
            if self._may_refresh(key) and asked >= kept.asked + kept.seconds + kept.cooldown:
                refresh = self._refresh(key, ask_in_background)
                if kept.seconds < SLOW_SECONDS:  # A quick one is worth the wait.
                    await asyncio.wait([refresh], timeout=SLOW_SECONDS)
                if refresh.done() and (fresh := refresh.result()):
                    return fresh
            return 200, _marked(kept)
        if running := self._refreshing.get(key):
            await asyncio.wait([running], timeout=self._timeout)
            if not running.done():
                raise TimedOut("the answer is still being worked out in the background; ask again later")
            if (kept := self._kept.get(key)) and asked - kept.asked <= max_stale:
                return 200, _marked(kept)
        answer = await ask()
        if b'"TIMEOUT"' in answer[1] and not _is_whole(answer) and self._may_refresh(key):
            self._refresh(key, ask_in_background)
        else:
            self._keep(key, answer, asked)
        return answer

    def _may_refresh(self, key: Hashable) -> bool:
        return key not in self._refreshing and len(self._refreshing) < _MOST_REFRESHES

    def _refresh(self, key: Hashable, ask: Ask) -> "asyncio.Task[Answer | None]":
        async def refresh() -> Answer | None:
            asked = monotonic()
            try:
                with suppress(LineageError):  # The kept answer serves until it is too old, and the next asker is told.
                    answer = await ask()
                    self._keep(key, answer, asked)
                    return answer if _is_whole(answer) else None
                return None
            finally:
                del self._refreshing[key]

        self._refreshing[key] = asyncio.create_task(refresh())
        return self._refreshing[key]

    def _keep(self, key: Hashable, answer: Answer, asked: float) -> None:
        if len(answer[1]) < _KEPT_BYTES // 32 and _is_whole(answer):
            seconds, before = monotonic() - asked, self._kept.get(key)
            cooldown = max(_LEAST_COOLDOWN_SECONDS, _COOLDOWN * min(seconds, before.seconds if before else 0))
            self._kept.put(key, _Entry(answer[1], asked, seconds, cooldown), max(len(answer[1]), _LEAST_WEIGHT))


def _is_whole(answer: Answer) -> bool:
    """NOT_FOUND is an answer too: it has to replace an earlier one about what has since been retracted."""
    errors = orjson.loads(answer[1]).get("errors", ())
    return answer[0] == 200 and all(error["extensions"]["code"] == NotFound.code for error in errors)


def _marked(kept: _Entry) -> bytes:
    response = orjson.loads(kept.body)
    age = {"stale": True, "ageSeconds": round(monotonic() - kept.asked, 1)}
    return orjson.dumps(response | {"extensions": response.get("extensions", {}) | age})
