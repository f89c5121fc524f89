"""From a request's bytes to its answer's: parse, bound, validate, execute, and show no internals."""

import logging
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    GraphQLError,
    GraphQLNonNull,
    OperationDefinitionNode,
    SelectionSetNode,
    execute_sync,
    get_operation_ast,
    get_variable_values,
    validate,
)

from graph_lineage.api.auth.scopes import Forbidden, Scope, require
from graph_lineage.api.bounds import Bounds, bounds_of, check_cost, fragments_of, parse_bounded
from graph_lineage.api.graphql.context import Context, Root
from graph_lineage.api.graphql.executor import Execution
from graph_lineage.api.graphql.schema import schema
from graph_lineage.model.errors import UNEXPECTED, BadInput, LineageError, NotFound
from graph_lineage.model.secrets import redact_text
from graph_lineage.openlineage.decoding import parse_json

_log = logging.getLogger(__name__)

_CORE = schema._schema
_INTROSPECTION = ("__schema", "__type")


class _Prepared(NamedTuple):
    document: DocumentNode
    errors: list[GraphQLError]
    fragments: dict[str, FragmentDefinitionNode]


def answer_request(body: bytes, context: Context) -> tuple[int, bytes]:
    try:
        request = parse_json(body)
        query, variables, operation = _parts(request)
    except LineageError as error:
        return 400, refusal(error)
    try:
        return 200, orjson.dumps(execute(query, variables, operation, context))
    except Exception as error:
        return 403 if isinstance(error, Forbidden) else 200, refusal(error)


def refusal(error: Exception) -> bytes:
    return orjson.dumps({"errors": [_shown(error)]})


def _parts(request: Any) -> tuple[str, dict[str, Any], str | None]:
    if not isinstance(request, dict) or not isinstance(request.get("query"), str):
        raise BadInput('the body must be a JSON object with a "query" string')
    variables, operation = request.get("variables") or {}, request.get("operationName")
    if not isinstance(variables, dict) or not isinstance(operation, str | None):
        raise BadInput('"variables" must be an object, and "operationName" a string')
    return request["query"], variables, operation or None


@lru_cache(maxsize=128)
def _prepared(query: str, bounds: Bounds) -> _Prepared:
    document = parse_bounded(query, bounds)
    return _Prepared(document, validate(_CORE, document), fragments_of(document))


def execute(query: str, variables: dict[str, Any], operation_name: str | None, context: Context) -> dict[str, Any]:
    bounds = bounds_of(context.request)
    prepared = _prepared(query, bounds)
    if prepared.errors:
        return {"errors": [_shown(error) for error in prepared.errors]}
    operation = get_operation_ast(prepared.document, operation_name)
    root_type = _CORE.get_root_type(operation.operation) if operation else None
    if operation is None or root_type is None:
        raise BadInput("operationName must name one query or mutation of the document")
    if root_type is _CORE.mutation_type:
        require(context.request, Scope.ADMIN)
    values = get_variable_values(_CORE, operation.variable_definitions or (), variables, max_errors=20)
    if isinstance(values, list):
        return {"errors": [_shown(error) for error in values]}
    check_cost(prepared.document, _CORE, variables, bounds)
    execution = Execution(schema, prepared.fragments, values, context.check_time)
    data: dict[str, Any] | None = {}
    errors = []
    selected = execution.select(root_type, [operation.selection_set], {})
    asks_status = any(nodes[0].name.value == "status" for nodes in selected.values())
    context.light &= root_type is _CORE.query_type and not asks_status
    for key, nodes in selected.items():
        assert data is not None
        name = nodes[0].name.value
        try:
            if name in _INTROSPECTION:
                data[key] = _introspect(prepared, operation, nodes, variables)[key]
            else:
                data[key] = execution.field(root_type, nodes, [Root(context=context)])[0]
        except Exception as error:
            errors.append({**_shown(error), "path": [key]})
            data[key] = None
            if name in root_type.fields and isinstance(root_type.fields[name].type, GraphQLNonNull):
                data = None
                break
    extras = {"errors": errors, "extensions": {"stale": True} if context.stale else None}
    return {"data": data, **{name: value for name, value in extras.items() if value}}


def _introspect(
    prepared: _Prepared, operation: OperationDefinitionNode, nodes: list[FieldNode], variables: dict[str, Any]
) -> Any:
    alone = OperationDefinitionNode(
        operation=operation.operation,
        variable_definitions=operation.variable_definitions,
        selection_set=SelectionSetNode(selections=tuple(nodes)),
    )
    result = execute_sync(
        _CORE, DocumentNode(definitions=(alone, *prepared.fragments.values())), variable_values=variables
    )
    if result.errors:
        raise result.errors[0]
    return result.data


def _shown(error: Exception) -> dict[str, Any]:
    if isinstance(error, GraphQLError):
        return {**error.formatted, "message": redact_text(error.message), "extensions": {"code": BadInput.code}}
    if isinstance(error, LineageError):
        suggestions = {"suggestions": error.suggestions} if isinstance(error, NotFound) else {}
        return {"message": redact_text(str(error)), "extensions": {"code": error.code, **suggestions}}
    _log.error("a query failed unexpectedly", exc_info=error)
    return {"message": UNEXPECTED, "extensions": {"code": "INTERNAL"}}
