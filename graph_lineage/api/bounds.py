"""Bounds on a GraphQL request, checked before the work that they guard: validation, then execution."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from graphql import (
    DocumentNode,
    ExecutableDefinitionNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLArgument,
    GraphQLField,
    GraphQLNamedType,
    GraphQLSchema,
    GraphQLSyntaxError,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    get_named_type,
    get_nullable_type,
    is_list_type,
    parse,
    value_from_ast_untyped,
)

from graph_lineage.model.errors import TooLarge

_SIZE_ARGUMENTS = ("first", "limit")
_LARGEST_SIZE = 100_000
_USUAL_SIZE = 10
_SIZE_WITHIN_ITSELF = 100


@dataclass(frozen=True)
class Bounds:
    characters: int = 100_000
    tokens: int = 10_000
    depth: int = 20
    aliases: int = 100
    fragments: int = 200
    """Uses of fragments, counted after expanding them."""
    selections: int = 2_000
    repeats: int = 20
    """Selections of one field in one place. Validation compares each pair of them."""
    cost: int = 10_000_000


BOUNDS = "graph_lineage.bounds"
"""Where `AuthMiddleware` leaves the server's bounds in the ASGI scope."""


def bounds_of(request: Mapping[str, Any]) -> Bounds:
    return request.get(BOUNDS) or Bounds()


def parse_bounded(text: str, bounds: Bounds) -> DocumentNode:
    """Raises TooLarge past a bound, and GraphQLSyntaxError. What it returns is cheap to validate, and may be cached."""
    if len(text) > bounds.characters:
        raise TooLarge(f"the query has more than {bounds.characters:,} characters")
    try:
        document = parse(text, max_tokens=bounds.tokens)
    except GraphQLSyntaxError as error:
        if "nested too deeply" in error.message:
            raise TooLarge(f"the query is nested deeper than {bounds.depth} levels") from None
        if f"{bounds.tokens} tokens" in error.message:
            raise TooLarge(f"the query has more than {bounds.tokens:,} tokens") from None
        raise
    _Shape(document, bounds).check()
    return document


def check_cost(
    document: DocumentNode, schema: GraphQLSchema, variables: Mapping[str, Any] | None, bounds: Bounds
) -> None:
    """Refuses a parsed and valid query whose answer could hold too many objects. Sizes may come from variables."""
    for operation in document.definitions:
        if isinstance(operation, OperationDefinitionNode):
            root = schema.get_root_type(operation.operation)
            cost = _Cost(document, schema, operation, variables or {}).of(operation.selection_set, root, None, ())
            if cost > bounds.cost:
                raise TooLarge(
                    f"the query's cost is {cost:,}, above the limit of {bounds.cost:,}: "
                    "lower `first` or `limit`, or nest fewer lists"
                )


def fragments_of(document: DocumentNode) -> dict[str, FragmentDefinitionNode]:
    return {it.name.value: it for it in document.definitions if isinstance(it, FragmentDefinitionNode)}


def _default(argument: GraphQLArgument) -> object:
    if argument.default is None:
        return argument.default_value
    return value_from_ast_untyped(argument.default.literal) if argument.default.literal else argument.default.value


class _Shape:
    """Expands the document as execution would, and stops at the first bound that it passes."""

    def __init__(self, document: DocumentNode, bounds: Bounds) -> None:
        self._document, self._bounds = document, bounds
        self._fragments = fragments_of(document)
        self._expanded: set[int] = set()
        self._counts: dict[str, int] = defaultdict(int)

    def check(self) -> None:
        definitions = [it for it in self._document.definitions if isinstance(it, ExecutableDefinitionNode)]
        # Validation reads unused fragments too, so they count.
        for definition in sorted(definitions, key=lambda it: isinstance(it, FragmentDefinitionNode)):
            if id(definition) not in self._expanded:
                self._visit([definition.selection_set], 1)

    def _visit(self, merged: list[SelectionSetNode], depth: int) -> None:
        if depth > self._bounds.depth:
            raise TooLarge(f"the query is nested deeper than {self._bounds.depth} levels")
        by_key: dict[str, list[FieldNode]] = defaultdict(list)
        for field in self._fields(merged):
            by_key[(field.alias or field.name).value].append(field)
        for key, fields in by_key.items():
            if len(fields) > self._bounds.repeats:
                raise TooLarge(f"the query selects `{key[:60]}` more than {self._bounds.repeats} times in one place")
            if inner := [field.selection_set for field in fields if field.selection_set]:
                self._visit(inner, depth + 1)

    def _fields(self, merged: Iterable[SelectionSetNode]) -> Iterator[FieldNode]:
        waiting = [selection for selections in merged for selection in selections.selections]
        while waiting:
            selection = waiting.pop()
            if isinstance(selection, FieldNode):
                self._count("fields", self._bounds.selections)
                if selection.alias:
                    self._count("aliases", self._bounds.aliases)
                yield selection
                continue
            self._count("uses of fragments", self._bounds.fragments)
            if isinstance(selection, InlineFragmentNode):
                waiting += selection.selection_set.selections
            elif isinstance(selection, FragmentSpreadNode) and (fragment := self._fragments.get(selection.name.value)):
                self._expanded.add(id(fragment))
                waiting += fragment.selection_set.selections

    def _count(self, what: str, most: int) -> None:
        self._counts[what] += 1
        if self._counts[what] > most:
            raise TooLarge(f"the query has more than {most:,} {what}, once its fragments are expanded")


class _Cost:
    """One point for each object that the answer could hold."""

    def __init__(
        self,
        document: DocumentNode,
        schema: GraphQLSchema,
        operation: OperationDefinitionNode,
        variables: Mapping[str, Any],
    ) -> None:
        self._schema, self._fragments = schema, fragments_of(document)
        defaults = {
            it.variable.name.value: value_from_ast_untyped(it.default_value)
            for it in operation.variable_definitions or ()
            if it.default_value
        }
        self._variables = {**defaults, **variables}

    def of(
        self, selections: SelectionSetNode, parent: GraphQLNamedType | None, size: int | None, above: tuple[int, ...]
    ) -> int:
        """`size` is what the parent's `first` or `limit` allows its lists. `above` holds the enclosing lists."""
        total = 0
        for selection in selections.selections:
            if isinstance(selection, FieldNode):
                total += self._of_field(selection, parent, size, above)
                continue
            fragment = self._fragments[selection.name.value] if isinstance(selection, FragmentSpreadNode) else selection
            assert isinstance(fragment, FragmentDefinitionNode | InlineFragmentNode)
            kind = self._schema.get_type(fragment.type_condition.name.value) if fragment.type_condition else parent
            total += self.of(fragment.selection_set, kind, size, above)
        return total

    def _of_field(
        self, node: FieldNode, parent: GraphQLNamedType | None, size: int | None, above: tuple[int, ...]
    ) -> int:
        field: GraphQLField | None = getattr(parent, "fields", {}).get(node.name.value)
        if field is None or node.selection_set is None:
            return 0  # a scalar, or introspection, whose nesting validation bounds
        inner, asked = get_named_type(field.type), self._asked_size(node, field)
        if not is_list_type(get_nullable_type(field.type)):
            return 1 + self.of(node.selection_set, inner, asked, above)
        length = asked or size or (_SIZE_WITHIN_ITSELF if id(field) in above else _USUAL_SIZE)
        return length * (1 + self.of(node.selection_set, inner, None, (*above, id(field))))

    def _asked_size(self, node: FieldNode, field: GraphQLField) -> int | None:
        given = {argument.name.value: argument.value for argument in node.arguments or ()}
        for name in _SIZE_ARGUMENTS:
            if argument := field.args.get(name):
                asked = value_from_ast_untyped(given[name], self._variables) if name in given else None
                for size in (asked, _default(argument)):
                    if isinstance(size, int | float):
                        return int(min(max(size, 1), _LARGEST_SIZE))
        return None
