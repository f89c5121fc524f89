"""Forward traces from each hub's key, and what the largest of them does to the webhook."""

import asyncio

from bench.client import Reply, ask, ask_blocking, send_steadily
from bench.parts.scale import Scale
from bench.systems import Ours, single_events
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
    largest = questions[-1]
    export = largest._replace(request=ours.impact_export(warehouse.namespace, largest.about), read=ours.exported)
    export.check(await asyncio.to_thread(ask_blocking, ours.address, export.request))
    await ask(ours.address, largest.request)
    await _acknowledgements(scale, {"busy": largest, "export": export})


async def _acknowledgements(scale: Scale, loads: dict[str, Question]) -> None:
    idle = scale.figures["acknowledgement.idle_p99"] = await _p99(scale.ours, _events(scale))
    for name, question in loads.items():
        busy = scale.figures[f"acknowledgement.{name}_p99"] = await _p99_beside(scale, question)
        say(f"  acknowledgement p99: {idle * 1000:.1f} ms idle, {busy * 1000:.1f} ms {name}")


def _events(scale: Scale) -> list[bytes]:
    runs = scale.repeats(scale.sizes.probe_runs // 4)
    return [request for run in single_events(scale.ours, runs) for request in run]


async def _p99(ours: Ours, requests: list[bytes]) -> float:
    return percentile((await send_steadily(ours.address, iter(requests), EVENTS_A_SECOND)).acknowledgements, 0.99)


async def _p99_beside(scale: Scale, question: Question) -> float:
    replies: list[Reply] = []
    timing = asyncio.create_task(_p99(scale.ours, _events(scale)))

    def keep_asking() -> None:
        while not timing.done():
            replies.append(ask_blocking(scale.ours.address, question.request))

    await asyncio.gather(timing, asyncio.to_thread(keep_asking))
    for reply in replies:  # Read only now: parsing them earlier would have stalled the client's own clock.
        question.read(reply)
    return timing.result()
