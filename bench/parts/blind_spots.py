"""What asking for blind spots adds to a trace. The two forms take turns, so that both meet the same machine."""

from statistics import median

from bench.client import BenchError, Connection
from bench.events import History
from bench.plan import Figures, Sizes
from bench.systems import Ours
from bench.timing import Question, ingest_batches, let_settle, named, say, traces
from bench.warehouse import Warehouse

_STARTS = 10
_WARM_PASSES = 10


async def measure(ours: Ours, sizes: Sizes, figures: Figures) -> None:
    warehouse = Warehouse("blind", sizes.seed)
    history, last = History(warehouse), sizes.history - 1
    await ingest_batches(ours, list(history.rounds(warehouse.grow(1), sizes.history)))
    origins = [job.inputs[0].key for job in warehouse.jobs if job.layer == 1][:_STARTS]
    forward = [
        Question(it, ours.forward(warehouse.namespace, it), ours.reached, warehouse.downstream(it, last))
        for it in origins
    ]
    backward = traces(ours, warehouse, warehouse.deepest_columns(_STARTS), last)
    other = History(Warehouse("blind-writes", sizes.seed, width=1))
    other.warehouse.grow(1)
    for direction, questions in (("backward", backward), ("forward", forward)):
        await _in_turn(ours, questions * sizes.passes, other)  # Neo4j plans and compiles the statements.
        let_settle(sizes.settle_seconds)
        for state, passes, writes in (("cold", 1, other), ("warm", _WARM_PASSES, None)):
            found = await _in_turn(ours, questions * sizes.passes * passes, writes)
            figures |= named(f"blind.{direction}.{state}", found)
            say(f"  {direction}, {state}: {found['with'] / found['without']:.2f}x with blind spots")


async def _in_turn(ours: Ours, questions: list[Question], writes: History | None) -> Figures:
    """With `writes`, an event comes before each trace, which empties the server's cache."""
    seconds: dict[str, list[float]] = {"without": [], "with": []}
    async with Connection(ours.address) as connection:
        for number, question in enumerate(questions):
            forms = [("without", question.request), ("with", ours.with_blind_spots(question.request))]
            for form, request in forms[:: 1 if number % 2 else -1]:
                if writes:
                    await ingest_batches(ours, [writes.next_run(writes.warehouse.jobs[0])])
                reply = await connection.ask(request)
                question.check(reply)
                if form == "with" and not ours.is_complete(reply):
                    raise BenchError(f"the trace from {question.about} has no gap, yet is not complete")
                seconds[form].append(reply.seconds)
    return {form: median(each) for form, each in seconds.items()}
