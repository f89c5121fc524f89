"""Picks a request's pool before it is queued. This runs on the event loop, so it parses only short, likely requests."""

import re
from functools import lru_cache

import orjson
from graphql import GraphQLError, OperationType, get_operation_ast

from graph_lineage.api.bounds import Bounds, parse_bounded
from graph_lineage.api.graphql.guards import field_names
from graph_lineage.api.query_queue import Pool
from graph_lineage.model.errors import TooLarge

_LONGEST = 4096
_LARGE = 128 * 1024
_LIKELY = re.compile(rb"status|__schema|__type|mutation")
_WITHOUT_THE_GRAPH = {"status", "__schema", "__type", "__typename"}


def pool_of(body: bytes) -> Pool:
    if len(body) > _LARGE or b"checkChange" in body:
        return Pool.LARGE
    if len(body) > _LONGEST or not _LIKELY.search(body):
        return Pool.READ
    try:
        request = orjson.loads(body)
        return _pool_of(request["query"], request.get("operationName") or None)
    except (ValueError, LookupError, TypeError, GraphQLError, TooLarge):  # Its answer will say what is wrong.
        return Pool.READ


@lru_cache(maxsize=128)
def _pool_of(query: str, operation_name: str | None) -> Pool:
    document = parse_bounded(str(query), Bounds())
    if not (operation := get_operation_ast(document, operation_name)):
        return Pool.READ
    if operation.operation is OperationType.MUTATION:
        return Pool.CHANGE
    return Pool.SERVER if _WITHOUT_THE_GRAPH.issuperset(field_names(operation.selection_set, document)) else Pool.READ
