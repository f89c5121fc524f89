"""Ingest of what Spark, dbt and Airflow really send, each hour again, from four clients."""

from itertools import count, islice
from time import perf_counter

from bench.events import Run
from bench.plan import Figures, Sizes
from bench.recordings import CORPUS_VARIABLE, Recording, find_recordings
from bench.systems import Ours, System
from bench.timing import TIMINGS, ingest, ingest_in_parts, let_settle, named, say, with_spread

CLIENTS = 4
_WARM_UP_SHARE = 4


async def measure(system: System, sizes: Sizes, figures: Figures) -> None:
    if not (recordings := [Recording(file) for file in find_recordings()]):
        say(f"  skipped: there is no corpus of recorded events; {CORPUS_VARIABLE} names its folder")
        return
    hours = count()

    def next_hours(number: int) -> list[Run]:
        return [each.at_hour(hour) for hour in islice(hours, number) for each in recordings]

    # The first hour brings the lineage. A load takes Marquez minutes, so it is timed in parts; ours is repeated.
    await ingest(system, next_hours(1 + sizes.recorded_hours // _WARM_UP_SHARE), CLIENTS)
    deadline = perf_counter() + sizes.warm_up_seconds / _WARM_UP_SHARE
    while isinstance(system, Ours) and system.server.bolt and perf_counter() < deadline:
        await ingest(system, next_hours(sizes.recorded_hours), CLIENTS)
    loads = []
    for _ in range(TIMINGS if isinstance(system, Ours) else 0):
        runs = next_hours(sizes.recorded_hours)
        let_settle(sizes.settle_seconds)
        loads.append(await ingest(system, runs, CLIENTS))
    timed = with_spread(loads) if loads else await ingest_in_parts(system, next_hours(sizes.recorded_hours), CLIENTS)
    figures |= named("recorded", timed)
    say(f"  recorded events: {figures['recorded.rate']:,.0f} events/s")
