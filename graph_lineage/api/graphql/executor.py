"""Strawberry's executor, with an early stop at a request's limits and a fast path for the lists of a lineage answer."""

from collections.abc import Iterator
from itertools import chain, islice
from operator import attrgetter
from typing import Any

from graphql import (
    GraphQLError,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLOutputType,
    GraphQLResolveInfo,
    get_argument_values,
    is_leaf_type,
)
from graphql.execution.collect_fields import FieldDetailsList
from graphql.pyutils import Path
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from graph_lineage.api.graphql.context import FATAL_ERRORS
from graph_lineage.api.graphql.resolving import LOAD, declaration, python_arguments

# Without the fast path, the benchmark's "Backward trace of 10 hops" takes 5.5 times the processor time (10.5 ms for
# 1.9), and a "Forward trace" of 50,000 fields 7.5 times (11.4 s for 1.5).
FAST_LISTS = frozenset((kind, field) for kind in ("FieldLineage", "DatasetLineage") for field in ("nodes", "edges"))


class _NeedsStandardExecution(Exception):
    """The selection holds more than plain resolvers of plain objects."""


class Executor(StrawberryGraphQLCoreExecutionContext):
    def handle_field_error(
        self, raw_error: Exception, return_type: GraphQLOutputType, field_details_list: FieldDetailsList, path: Path
    ) -> None:
        """A fatal error nulls its whole top-level field, since every value that is left would repeat it."""
        cause = raw_error.original_error if isinstance(raw_error, GraphQLError) else raw_error
        if path.prev and isinstance(cause, FATAL_ERRORS) and not isinstance(return_type, GraphQLNonNull):
            return_type = GraphQLNonNull(return_type)
        super().handle_field_error(raw_error, return_type, field_details_list, path)

    def complete_list_value(
        self, return_type: Any, field_details_list: FieldDetailsList, info: GraphQLResolveInfo[Any], *rest: Any
    ) -> Any:
        # `BatchLoading` is one middleware. Any other must see every field.
        is_watched = self.middleware_manager and len(self.middleware_manager.middlewares) > 1
        if (info.parent_type.name, info.field_name) in FAST_LISTS and not is_watched:
            counted = self.context_value.values
            try:
                _path, items, _position = rest
                return self._complete_all(return_type.of_type, field_details_list, items)
            except FATAL_ERRORS:
                raise
            except Exception:
                self.context_value.values = counted  # Standard execution starts over, and reports any error.
        return super().complete_list_value(return_type, field_details_list, info, *rest)

    def _complete_all(self, kind: Any, details: FieldDetailsList, values: list[Any]) -> list[Any]:
        """The fast path: finishes all the values of one field in one loop."""
        present = [value for value in values if value is not None]
        if isinstance(kind, GraphQLNonNull):
            if len(present) < len(values):
                raise _NeedsStandardExecution
            kind = kind.of_type
        if not present:
            return values
        finished: Iterator[Any]
        if is_leaf_type(kind):
            finished = map(kind.coerce_output_value, present)
        elif isinstance(kind, GraphQLList):
            items = iter(self._complete_all(kind.of_type, details, list(chain.from_iterable(present))))
            finished = (list(islice(items, len(value))) for value in present)
        elif isinstance(kind, GraphQLObjectType) and not kind.is_type_of:
            finished = iter(self._complete_objects(kind, details, present))
        else:
            raise _NeedsStandardExecution
        return (
            list(finished) if len(present) == len(values) else [None if it is None else next(finished) for it in values]
        )

    def _complete_objects(self, kind: GraphQLObjectType, details: FieldDetailsList, parents: list[Any]) -> list[Any]:
        objects: list[dict[str, Any]] = [{} for _ in parents]
        for key, selected in self.collect_subfields(kind, details).grouped_field_set.items():
            self.context_value.check_time()
            self.context_value.count_values(len(parents))
            for each, value in zip(objects, self._execute_for_all(kind, selected, parents), strict=True):
                each[key] = value
        return objects

    def _execute_for_all(self, kind: GraphQLObjectType, details: FieldDetailsList, parents: list[Any]) -> list[Any]:
        node = details[0].node
        if node.name.value == "__typename":
            return [kind.name] * len(parents)
        definition = kind.fields[node.name.value]
        field = declaration(definition)
        if field.extensions:  # Permission classes are one of them.
            raise _NeedsStandardExecution
        arguments = {}
        if definition.args:
            arguments = python_arguments(
                self.schema, field, get_argument_values(definition, node, self.variable_values)
            )
        if load := field.metadata.get(LOAD):
            load(parents, **arguments)
        resolve: Any = field.base_resolver.wrapped_func if field.base_resolver else attrgetter(field.python_name)
        values = [resolve(parent, **arguments) for parent in parents] if arguments else list(map(resolve, parents))
        return self._complete_all(definition.type, details, values)
