"""What a request must pass before it runs: its bounds, validation and its key's scope."""

from collections.abc import Iterator
from functools import lru_cache

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLSchema,
    InlineFragmentNode,
    OperationType,
    SelectionSetNode,
    get_operation_ast,
    specified_rules,
)
from strawberry.extensions import SchemaExtension
from strawberry.schema.schema import validate_document

from graph_lineage.api.auth.caller import require
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.api.bounds import Bounds, bounds_of, check_cost, fragments_of, parse_bounded
from graph_lineage.model.errors import BadInput


class Guards(SchemaExtension):
    def on_parse(self) -> Iterator[None]:
        request = self.execution_context
        request.graphql_document, self._errors = _parsed(
            request.schema._schema, request.query or "", bounds_of(request.context.request)
        )
        # Not `operation_name`, which picks the first of several operations where the specification wants an error.
        operation = get_operation_ast(request.graphql_document, request._provided_operation_name)
        if operation is None or operation.operation is OperationType.SUBSCRIPTION:
            raise BadInput("operationName must name one query or mutation of the document")
        self._operation = operation
        yield

    def on_validate(self) -> Iterator[None]:
        self.execution_context.pre_execution_errors = list(self._errors)
        yield

    def on_execute(self) -> Iterator[None]:
        request, context = self.execution_context, self.execution_context.context
        document, mutates = request.graphql_document, self._operation.operation is OperationType.MUTATION
        assert document
        if mutates:
            require(context.request, Scope.ADMIN)
        check_cost(document, request.schema._schema, request.variables, bounds_of(context.request))
        # A query worker has neither the journal nor the server's status.
        if mutates or "status" in field_names(self._operation.selection_set, document):
            context.light = False
        yield


@lru_cache(maxsize=128)
def _parsed(schema: GraphQLSchema, query: str, bounds: Bounds) -> tuple[DocumentNode, list[GraphQLError]]:
    document = parse_bounded(query, bounds)
    return document, validate_document(schema, document, tuple(specified_rules))


def field_names(selections: SelectionSetNode, document: DocumentNode) -> Iterator[str]:
    for selection in selections.selections:
        if isinstance(selection, FieldNode):
            yield selection.name.value
        elif isinstance(selection, InlineFragmentNode):
            yield from field_names(selection.selection_set, document)
        elif isinstance(selection, FragmentSpreadNode):
            yield from field_names(fragments_of(document)[selection.name.value].selection_set, document)
