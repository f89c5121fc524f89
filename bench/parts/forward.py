"""Forward traces from each hub's key, and what the largest of them does to the webhook."""

import asyncio
from collections.abc import Iterator

from bench.client import Reply, ask, ask_blocking, send_steadily
from bench.parts.scale import Scale
from bench.systems import single_events
from bench.timing import Question, let_settle, named, percentile, say

EVENTS_A_SECOND = 100


async def measure(scale: Scale) -> None:
    ours, warehouse, figures = scale.ours, scale.warehouse, scale.figures
    run_number = await scale.level()
    keys = [chain[-1].key for chain in warehouse.hub_chains.values()]
    questions = [
        Question(key, ours.forward(warehouse.namespace, key), ours.reached, warehouse.downstream(key, run_number))
        for key in keys
    ]
    questions.sort(key=lambda question: len(question.expected))
    ours.empty_caches()
    with ours.server.memory_samples() as resident:
        cold = await ask(ours.address, questions[-1].request)
        questions[-1].check(cold)
        figures["forward.cold"] = cold.seconds
        for place, question in enumerate(questions):
            # The four do not fit in the cache together, so each is asked just before it is timed.
            await ask(ours.address, question.request)
            let_settle(scale.sizes.settle_seconds)
            reply = await ask(ours.address, question.request)
            question.check(reply)
            figures |= named(f"forward.{place}", {"fields": len(question.expected), "seconds": reply.seconds})
            say(f"  forward: {len(question.expected):,} fields in {reply.seconds:.2f} s")
    figures["forward.memory"] = max(resident)
    await _acknowledgements(scale, questions[-1])


async def _acknowledgements(scale: Scale, largest: Question) -> None:
    ours = scale.ours
    replies: list[Reply] = []

    async def p99(requests: Iterator[bytes]) -> float:
        return percentile((await send_steadily(ours.address, requests, EVENTS_A_SECOND)).acknowledgements, 0.99)

    def prepare() -> Iterator[bytes]:
        return iter(
            [request for run in single_events(ours, scale.repeats(scale.sizes.probe_runs // 4)) for request in run]
        )

    def keep_tracing() -> None:
        while not busy.done():
            replies.append(ask_blocking(ours.address, largest.request))

    idle = await p99(prepare())
    busy = asyncio.create_task(p99(prepare()))
    await asyncio.gather(busy, asyncio.to_thread(keep_tracing))
    for reply in replies:  # Read only now: parsing them earlier would have stalled the client's own clock.
        largest.read(reply)
    scale.figures |= {"acknowledgement.idle_p99": idle, "acknowledgement.busy_p99": busy.result()}
    say(f"  acknowledgement p99: {idle * 1000:.1f} ms idle, {busy.result() * 1000:.1f} ms during the trace")
