"""How resolvers are declared."""

import inspect
from collections.abc import Callable
from typing import Any

import strawberry
from graphql import GraphQLField, GraphQLSchema
from strawberry.types.arguments import convert_arguments
from strawberry.types.field import StrawberryField

LOAD = "load"


def resolver(
    load: Callable[..., object] | None = None, *, name: str | None = None, **options: Any
) -> Callable[[Callable[..., Any]], Any]:
    """A field whose description is its docstring.

    `load(parents, **arguments)` runs once for all the objects of a level, before the resolver runs for each. It
    fetches in one batch what each would otherwise fetch alone. Resolvers are synchronous and take no `info`.
    `options` are those of `strawberry.field`, such as `permission_classes` and `extensions`.
    """

    def declare(function: Callable[..., Any]) -> Any:
        description = inspect.getdoc(function)
        return strawberry.field(function, name=name, description=description, metadata={LOAD: load}, **options)

    return declare


def described(description: str, **details: Any) -> Any:
    """A field that is a plain attribute."""
    return strawberry.field(description=description, **details)


def declaration(field: GraphQLField) -> StrawberryField:
    declared: StrawberryField = field.extensions["strawberry-definition"]
    return declared


def python_arguments(schema: GraphQLSchema, field: StrawberryField, given: dict[str, Any]) -> dict[str, Any]:
    """A field's arguments as its resolver and its `load` take them."""
    owner: strawberry.Schema = schema.extensions["strawberry-definition"]
    return convert_arguments(given, field.arguments, owner.schema_converter.scalar_registry, owner.config)
