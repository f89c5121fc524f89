"""The questions about a whole catalogue: alone, from 20 clients during ingest, and what dashboards cost the others."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import count
from statistics import median

import orjson

from bench.client import BenchError, Connection, Reply, ask, send, send_steadily
from bench.parts.scale import Scale
from bench.plan import Figures
from bench.questions import QUESTIONS, Estate, Goal, Question, new_view, side_events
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
_views = count()
_STATUS = orjson.dumps({"query": "{ status { pendingEvents } }"})


async def measure(scale: Scale, size: str, figures: Figures) -> None:
    bench, ours = _Bench(scale), scale.ours
    events = list(side_events(bench.estate))
    batches = (b"[" + b",".join(events[first : first + 200]) + b"]" for first in range(0, len(events), 200))
    await send(ours.address, ([ours.address.post("/api/v1/lineage/batch", body)] for body in batches), clients=1)
    await ours.await_visible()
    with ours.server.memory_samples() as resident:
        # Large views come last, since the server then works on them in the background.
        let_settle(scale.sizes.settle_seconds)
        figures |= named(f"catalogue.{size}.idle", await bench.p99s())
        for name, question in sorted(QUESTIONS.items(), key=lambda item: item[1].goal.may_build_a_view):
            figures |= named(f"catalogue.{size}.{name}", found := await bench.alone(question))
            say(f"  {name}: {found['alone'] * 1000:,.1f} ms, and first {found['first']:,.2f} s")
        if ours.server.bolt:  # No table shows these for the embedded engine.
            await _with_many_clients(bench, size, figures)
    figures[f"catalogue.{size}.memory"] = max(resident)
    await ours.await_visible()
    ours.empty_caches()  # It ends the refreshes, which would share the cores with the next part.


async def _with_many_clients(bench: "_Bench", size: str, figures: Figures) -> None:
    for name, question in QUESTIONS.items():
        figures |= named(f"catalogue.{size}.{name}", await bench.crowd(question))
    for mode, header in [("dashboards", _MAX_STALE), ("exact_dashboards", "")]:
        async with bench.dashboards(header):
            figures |= named(f"catalogue.{size}.{mode}", found := await bench.p99s())
        say(f"  {mode}: p99 of {found['status'] * 1000:.1f} ms and {found['acknowledgement'] * 1000:.1f} ms")


class _Bench:
    def __init__(self, scale: Scale) -> None:
        self._scale, self._address, self.estate = scale, scale.ours.address, Estate(scale.history)
        self._variables = self.estate.variables

    def _request(self, question: Question, header: str = "") -> bytes:
        used = {name: value for name, value in self._variables.items() if f"${name}" in question.query}
        request = self._address.post("/graphql", orjson.dumps({"query": question.query, "variables": used}))
        return request.replace(b"\r\n", f"\r\n{header}\r\n".encode(), 1) if header else request

    def _is_answered(self, question: Question, reply: Reply) -> bool:
        """False if it ran out of time."""
        answer = orjson.loads(reply.body)
        if errors := answer.get("errors"):
            if errors[0]["extensions"]["code"] == "TIMEOUT":
                return False
            raise BenchError(f"{question.title} failed: {errors[0]['message']}")
        if not question.is_right(*answer["data"].values(), self.estate):
            raise BenchError(f"wrong answer for {question.title}: {reply.body[:300]!r}")
        return True

    async def alone(self, question: Question) -> Figures:
        """Each time after events, so that nothing comes from the cache. The first plans, and builds any view."""
        first = await self._after_events(question)
        found = {name.replace("alone", "first"): value for name, value in first.items()}
        if first["alone"] > _TOO_SLOW_TO_REPEAT and not question.goal.may_build_a_view:
            return found | first
        let_settle(min(self._scale.sizes.settle_seconds, 2))
        asks = _QUICK_ASKS if first["alone"] < _QUICK_SECONDS or question.goal.may_build_a_view else 1
        timings = [[(await self._after_events(question))["alone"] for _ in range(asks)] for _ in range(TIMINGS)]
        return found | with_spread([{"alone": median(each)} for each in timings])

    async def _after_events(self, question: Question) -> Figures:
        """A repeated run, and new lineage. A view that runs out of time is asked again, and goes on from there."""
        view = self._address.post("/api/v1/lineage", new_view(self.estate, next(_views)))
        await send(self._address, [[view]], clients=1)
        await ingest_batches(self._scale.ours, self._scale.repeats(1))
        seconds, finished = 0.0, False
        while not seconds or (not finished and question.goal.may_build_a_view and seconds < _LONGEST_WAIT):
            reply = await ask(self._address, self._request(question))
            seconds, finished = seconds + reply.seconds, self._is_answered(question, reply)
        return {"alone": seconds, "alone.unfinished": not finished}

    async def crowd(self, question: Question) -> Figures:
        """All ask at once for an exact answer, and a timing is the slowest."""
        request, timings = self._request(question), []
        async with self._ingesting():
            for _ in range(TIMINGS):
                await asyncio.sleep(0.1)
                replies = await asyncio.gather(*(ask(self._address, request) for _ in range(CLIENTS)))
                answered = [self._is_answered(question, it) for it in {reply.body: reply for reply in replies}.values()]
                timing = {"crowd": max(reply.seconds for reply in replies), "crowd.unfinished": not all(answered)}
                if timing["crowd"] > _TOO_SLOW_TO_REPEAT and not question.goal.may_build_a_view:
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
        timings, runs = [], self._scale.sizes.probe_runs // 16 + 1
        for _ in range(TIMINGS):
            events = [it for run in single_events(self._scale.ours, self._scale.repeats(runs)) for it in run]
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
                while (reply := await connection.ask(request)).status == 200 and b'"errors"' not in reply.body:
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
