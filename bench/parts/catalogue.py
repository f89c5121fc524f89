"""The questions about a whole catalogue: alone, from 20 clients during ingest, and what dashboards cost the others."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from statistics import median
from time import perf_counter
from typing import Any

import orjson

from bench.client import BenchError, Connection, Reply, ask, send, send_steadily
from bench.parts.scale import Scale
from bench.plan import Figures
from bench.questions import QUESTIONS, Estate, Goal, Question, side_events
from bench.systems import single_events
from bench.timing import TIMINGS, ingest_batches, let_settle, named, percentile, say, with_spread

CLIENTS = 20
EVENTS_A_SECOND = 50
REFRESH_SECONDS = 5
_QUICK_SECONDS = 0.6
_QUICK_ASKS = 3
_TOO_SLOW_TO_REPEAT = 8.0
_LONGEST_WAIT = 330.0
_MAX_STALE = "Cache-Control: max-stale=900"
_STATUS = orjson.dumps({"query": "{ status { pendingEvents } }"})


async def measure(scale: Scale, size: str, figures: Figures) -> None:
    bench, ours = _Bench(scale), scale.ours
    events = list(side_events(bench.estate))
    batches = (b"[" + b",".join(events[first : first + 200]) + b"]" for first in range(0, len(events), 200))
    await send(ours.address, ([ours.address.post("/api/v1/lineage/batch", body)] for body in batches), clients=1)
    await ours.await_visible()
    with ours.server.memory_samples() as resident:
        # The panels come last, since their refreshes go on in the background.
        for name, question in sorted(QUESTIONS.items(), key=lambda pair: pair[1].goal.value):
            figures |= named(f"catalogue.{size}.{name}", found := await bench.alone(question))
            say(f"  {name}: {found['alone'] * 1000:,.1f} ms")
        figures |= named(f"catalogue.{size}.idle", await bench.p99s())
        for name, question in sorted(QUESTIONS.items(), key=lambda pair: pair[1].goal.value):
            figures |= named(f"catalogue.{size}.{name}", await bench.crowd(question))
        # At the large size, dashboards that allow no old answer only run out of time.
        for mode, header in [("dashboards", _MAX_STALE), ("exact_dashboards", "")][: 2 if size == "usual" else 1]:
            async with bench.dashboards(header):
                figures |= named(f"catalogue.{size}.{mode}", found := await bench.p99s())
            say(f"  {mode}: p99 of {found['status'] * 1000:.1f} ms and {found['acknowledgement'] * 1000:.1f} ms")
    figures[f"catalogue.{size}.memory"] = max(resident)
    await ours.await_visible()
    ours.empty_caches()  # It ends the refreshes, which would share the cores with the next part.


class _Bench:
    def __init__(self, scale: Scale) -> None:
        self._scale, self._address, self.estate = scale, scale.ours.address, Estate(scale.history)
        self._variables = self.estate.variables

    def _request(self, question: Question, header: str = "") -> bytes:
        used = {name: value for name, value in self._variables.items() if f"${name}" in question.query}
        request = self._address.post("/graphql", orjson.dumps({"query": question.query, "variables": used}))
        return request.replace(b"\r\n", f"\r\n{header}\r\n".encode(), 1) if header else request

    def _checked(self, question: Question, reply: Reply) -> dict[str, Any] | None:
        """None if it ran out of time."""
        answer = orjson.loads(reply.body)
        if errors := answer.get("errors"):
            if errors[0]["extensions"]["code"] == "TIMEOUT":
                return None
            raise BenchError(f"{question.title} failed: {errors[0]['message']}")
        if not question.is_right(*answer["data"].values(), self.estate):
            raise BenchError(f"wrong answer for {question.title}: {reply.body[:300]!r}")
        return dict(answer)

    async def alone(self, question: Question) -> Figures:
        """Each time after an event, so that nothing comes from the server's cache. The first lets Neo4j plan."""
        first = await self._after_an_event(question)
        if first["alone"] > _TOO_SLOW_TO_REPEAT:
            return first
        let_settle(min(self._scale.sizes.settle_seconds, 2))
        asks = _QUICK_ASKS if first["alone"] < _QUICK_SECONDS else 1
        timings = [[(await self._after_an_event(question))["alone"] for _ in range(asks)] for _ in range(TIMINGS)]
        return with_spread([{"alone": median(each)} for each in timings])

    async def _after_an_event(self, question: Question) -> Figures:
        await ingest_batches(self._scale.ours, self._scale.repeats(1))
        # With this header the answer is still a new one, but the server keeps it, or finishes it past the timeout.
        is_panel = question.goal is Goal.PANEL
        reply = await ask(self._address, self._request(question, "Cache-Control: max-stale=0" * is_panel))
        if (finished := bool(self._checked(question, reply))) or not is_panel:
            return {"alone": reply.seconds, "alone.unfinished": not finished}
        started = perf_counter()
        while not finished and perf_counter() < started + _LONGEST_WAIT:
            finished = bool(self._checked(question, await ask(self._address, self._request(question, _MAX_STALE))))
        return {"alone": perf_counter() - started, "alone.unfinished": not finished}

    async def crowd(self, question: Question) -> Figures:
        """All ask at once, and a timing is the slowest answer. Dashboards allow an old one, as the shipped one does."""
        request, timings = self._request(question, _MAX_STALE * (question.goal is Goal.PANEL)), []
        async with self._ingesting():
            for _ in range(TIMINGS):
                await asyncio.sleep(0.1)
                replies = await asyncio.gather(*(ask(self._address, request) for _ in range(CLIENTS)))
                answers = [self._checked(question, it) for it in {reply.body: reply for reply in replies}.values()]
                timing = {
                    "crowd": max(reply.seconds for reply in replies),
                    "age": max(it.get("extensions", {}).get("ageSeconds", 0) if it else 0 for it in answers),
                    "crowd.unfinished": not all(answers),
                }
                if timing["crowd"] > _TOO_SLOW_TO_REPEAT:
                    return timing
                timings.append(timing)
        return with_spread(timings)

    @asynccontextmanager
    async def _ingesting(self) -> AsyncIterator[None]:
        done = asyncio.Event()

        def whole_runs() -> Iterator[bytes]:
            while not done.is_set():
                yield from single_events(self._scale.ours, self._scale.repeats(1))[0]

        sending = asyncio.create_task(send_steadily(self._address, whole_runs(), EVENTS_A_SECOND))
        try:
            yield
        finally:
            done.set()
            await sending

    async def p99s(self) -> Figures:
        """Of `{ status }` and of acknowledgements, both sent on a clock."""
        timings, count = [], self._scale.sizes.probe_runs // 16 + 1
        for _ in range(TIMINGS):
            events = [it for run in single_events(self._scale.ours, self._scale.repeats(count)) for it in run]
            statuses = [self._address.post("/graphql", _STATUS)] * len(events)
            sent = await asyncio.gather(
                *(send_steadily(self._address, it, EVENTS_A_SECOND) for it in (statuses, events))
            )
            status, acknowledgement = (percentile(each.acknowledgements, 0.99) for each in sent)
            timings.append({"status": status, "acknowledgement": acknowledgement})
        return with_spread(timings)

    @asynccontextmanager
    async def dashboards(self, header: str) -> AsyncIterator[None]:
        """Each panel of each asks again a few seconds after its answer came."""

        async def panel(request: bytes, delay: float) -> None:
            await asyncio.sleep(delay)
            async with Connection(self._address) as connection:
                while (reply := await connection.ask(request)).status == 200:
                    await asyncio.sleep(REFRESH_SECONDS)
            raise BenchError(f"a dashboard was answered with {reply.status}: {reply.body[:300]!r}")

        requests = [self._request(each, header) for each in QUESTIONS.values() if each.goal is Goal.PANEL]
        delays = [REFRESH_SECONDS * place / CLIENTS for place in range(CLIENTS)]
        panels = [asyncio.create_task(panel(request, delay)) for request in requests for delay in delays]
        try:
            yield
            for failed in (each for each in panels if each.done()):
                failed.result()
        finally:
            for each in panels:
                each.cancel()
