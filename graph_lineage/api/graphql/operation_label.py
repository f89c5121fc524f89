"""What a GraphQL request asks for, without any of its arguments."""

from graphql import (
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    InlineFragmentNode,
    get_operation_ast,
    parse,
)

from graph_lineage.api.graphql.schema import schema
from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.decoding import parse_json
from graph_lineage.util.lenient import members, text

_MOST_TOKENS = 10_000
_LONGEST_NAME = 60
"""Shorter than an API key, which is a valid name."""


def operation_label(body: bytes) -> str:
    """Such as `query Dashboard(datasets,status)`. Top-level fields that the schema lacks are left out."""
    try:
        request = members(parse_json(body))
        document = parse(text(request.get("query")), no_location=True, max_tokens=_MOST_TOKENS)
    except (BadInput, GraphQLError, RecursionError):
        return "invalid"
    if not (operation := get_operation_ast(document, text(request.get("operationName")) or None)):
        return "invalid"
    fragments = {each.name.value: each for each in document.definitions if isinstance(each, FragmentDefinitionNode)}
    selections, fields = list(operation.selection_set.selections), set()
    for each in selections:
        if isinstance(each, FieldNode):
            fields.add(each.name.value)
        elif isinstance(each, InlineFragmentNode):
            selections += each.selection_set.selections
        elif isinstance(each, FragmentSpreadNode) and each.name.value in fragments:
            selections += fragments.pop(each.name.value).selection_set.selections
    root = schema._schema.get_root_type(operation.operation)
    known = fields.intersection([*(root.fields if root else ()), "__schema", "__type"])
    name = operation.name.value if operation.name and len(operation.name.value) <= _LONGEST_NAME else ""
    return f"{operation.operation.value} {name}".rstrip() + f"({','.join(sorted(known))})"
