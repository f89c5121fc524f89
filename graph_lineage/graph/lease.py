"""Spares a server that has the graph to itself the round trip that checks its cache on each query.

The graph names its only writer. That server trusts one check for a short lease, or until it writes. A second writer
first marks the graph as shared and waits the lease out, and from then on every server checks on every query.
"""

import time

from graph_lineage.graph.engine import Engine, Execute

LEASE_SECONDS = 0.25
_SHARED = "shared"


def join_writers(engine: Engine, journal_id: str) -> None:
    """Before a server's first write to a graph, or to one that was emptied or restored since."""
    with engine.transaction() as run:
        rows = run("write/join_writers", journal=journal_id, shared=_SHARED)
    if rows and rows[0][0] == _SHARED:
        time.sleep(LEASE_SECONDS)


def has_joined(run: Execute, journal_id: str) -> bool:
    return run("read/freshness")[0][3] in (journal_id, _SHARED)
