"""Lets servers with journals of their own agree on which of them sends an alert. The graph holds only its id."""

from collections.abc import Mapping

from graph_lineage.graph import meta
from graph_lineage.graph.engine import Engine


def claim(engine: Engine, journal: str, times: Mapping[str, int], forget_before: int) -> set[str]:
    """Of these alerts, each with its change's time, those that no other journal has claimed. It can be asked again."""
    if not (times and engine.remote):
        return set(times)
    rows = [{"id": alert, "time": time} for alert, time in times.items()]
    with engine.transaction() as execute:
        meta.lock(execute)
        execute("admin/forget_alerts", before=forget_before)
        return {row[0] for row in execute("admin/claim_alerts", rows=rows, journal=journal)}
