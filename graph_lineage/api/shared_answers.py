"""Lets equal GraphQL queries share the work of answering them."""

import math
import pickle
import re

from starlette.requests import Request

from graph_lineage.api.auth.caller import CALLER
from graph_lineage.api.dispatch import Work
from graph_lineage.api.http import dispatcher_of, queue_of, read_graph
from graph_lineage.api.query_queue import Pool
from graph_lineage.api.response_cache import Answer
from graph_lineage.model.names import digest_of

_MAX_STALE = re.compile(r'(?:^|,)\s*max-stale(?:="?(\d{1,10})"?)?\s*(?:,|$)', re.IGNORECASE)


async def shared_answer(request: Request, work: Work[Answer], pool: Pool, body: bytes) -> Answer:
    """As `read_graph`. A long mutation is in the pool of reads, so what may spell one is never shared."""
    if pool is not Pool.READ or b"mutation" in body or b"\\u" in body:
        return await read_graph(request, work, pool)
    queue, dispatcher, scope = queue_of(request), dispatcher_of(request), request.scope
    key = digest_of(pickle.dumps((work, scope.get("query_string"), scope.get(CALLER))))

    async def ask() -> Answer:
        return await queue.run(scope, lambda: dispatcher.answer(work, scope), Pool.READ, key)

    async def ask_in_background() -> Answer:
        own = dict(scope)
        return await queue.run(own, lambda: dispatcher.answer(work, own), Pool.REFRESH)

    if not (allowed := _MAX_STALE.search(request.headers.get("cache-control", ""))):
        return await ask()
    return await queue.cache.answer(key, int(allowed[1]) if allowed[1] else math.inf, ask, ask_in_background)
