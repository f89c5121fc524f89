"""An import into a running server."""

from collections.abc import Callable

from graph_lineage.client import Client
from graph_lineage.importers.listing import dataset_names, require_current
from graph_lineage.importers.snapshot import Inventory, Json, Plan, Snapshot, Subject, plan_import
from graph_lineage.model.errors import BadInput
from graph_lineage.util.text import printable

_INVENTORY = (
    "query Inventory($namespace: String!, $name: String!) { job(namespace: $namespace, name: $name) { facets } }"
)


def plan_against(server: Client, snapshot: Snapshot, now: int, *, everything: bool = False) -> Plan:
    """Only reads."""
    job = server.graphql(_INVENTORY, snapshot.scope._asdict())["job"]
    last = Inventory.read(snapshot.scope, job["facets"] if job else {})
    if everything or not job:
        resend = set(map(Subject.of, snapshot.events))
    else:
        resend = _dropped_by_others(server, snapshot) if snapshot.lost is None else set(snapshot.lost)
    require_current(server)
    return plan_import(snapshot, last, now, resend)


def _dropped_by_others(server: Client, snapshot: Snapshot) -> set[Subject]:
    """The datasets that are dropped in the graph, and the jobs whose lineage into them has ended with that."""
    latest = {Subject.of(event): event["dataset"] for event in snapshot.events if "dataset" in event}
    present = {subject for subject, dataset in latest.items() if not _is_drop(dataset)}
    dropped = present.intersection(
        Subject("dataset", namespace, name)
        for namespace in {subject.namespace for subject in present}
        for name in dataset_names(server, namespace, dropped=True)
    )
    outputs = ((event, output) for event in snapshot.events for output in event.get("outputs", ()))
    return dropped | {Subject.of(event) for event, output in outputs if Subject.of({"dataset": output}) in dropped}


def _is_drop(dataset: Json) -> bool:
    return bool(dataset.get("facets", {}).get("lifecycleStateChange", {}).get("lifecycleStateChange") == "DROP")


def send_plan(server: Client, plan: Plan, on_progress: Callable[[int], object]) -> None:
    """The new inventory goes last, and only if nothing was refused, so that the next import sends the rest again."""
    for events in (plan.opening, plan.endings + plan.changes, plan.closing):
        refusals = []
        for delivery in server.deliveries(events):
            refusals += delivery.rejected
            on_progress(delivery.accepted + len(delivery.rejected))
        if refusals:
            position, reason = refusals[0]
            others = f" (and {len(refusals) - 1:,} more events)" if len(refusals) > 1 else ""
            raise BadInput(printable(f"{server.url} refused {Subject.of(events[position]).name}{others}: {reason}"))
