"""The worker that keeps the materialized views, and answers the queries that need one."""

from collections.abc import Callable

from graph_lineage.api.query_worker import QueryWorker, lower_priority
from graph_lineage.graph.materialized import update_all
from graph_lineage.workers.main_loop import serve


class _SummaryWorker(QueryWorker):
    cache_bytes = 30_000_000

    def update_views(self, is_idle: Callable[[], bool]) -> None:
        update_all(self.reader.background_session(is_idle))


if __name__ == "__main__":
    lower_priority()
    serve(_SummaryWorker, pause_gc=False, when_idle=_SummaryWorker.update_views)
