"""Runs a resolver's `load` once for all the objects of a level.

Standard execution goes depth first, so it meets the first field of `datasets { fields { type } }` before it has
listed the fields of the second dataset. This extension resolves each object-valued field for the whole level when
execution first reaches it, and hands the results out as execution asks for them. So every level is known in full.
"""

from collections.abc import Callable, Iterator
from typing import Any

from graphql import GraphQLResolveInfo
from graphql.pyutils import Path
from strawberry.extensions import SchemaExtension

from graph_lineage.api.graphql.context import FATAL_ERRORS
from graph_lineage.api.graphql.resolving import LOAD, declaration, python_arguments

Level = tuple[tuple[str, str | None], ...]
"""A path in the answer without its list indexes: each field's key, with the name of the type that has it."""


class BatchLoading(SchemaExtension):
    def on_execute(self) -> Iterator[None]:
        self._values: dict[Level, list[tuple[Path | None, Any]]] = {(): [(None, self.execution_context.root_value)]}
        """What each level resolved to. A list is taken apart only if execution goes into it field by field."""
        self._reached: set[Level] = set()
        self._resolved: dict[Path, Any] = {}
        yield
        # An extension is in a reference cycle, which would keep all these until the garbage collector comes.
        self._values, self._resolved = {}, {}

    def resolve(
        self, _next: Callable[..., Any], root: Any, info: GraphQLResolveInfo[Any], *args: Any, **arguments: Any
    ) -> Any:
        if info.parent_type.name.startswith("__") or info.field_name in ("__schema", "__type"):
            return _next(root, info, **arguments)
        info.context.check_time()
        if (level := _level_of(info.path)) not in self._reached:
            self._reached.add(level)
            self._start_level(level, _next, root, info, arguments)
        return self._resolved.pop(info.path) if info.path in self._resolved else _next(root, info, **arguments)

    def _start_level(
        self,
        level: Level,
        resolve: Callable[..., Any],
        first: Any,
        info: GraphQLResolveInfo[Any],
        arguments: dict[str, Any],
    ) -> None:
        # Under a union or an interface, only the objects of one type have this field.
        parents = self._values[level[:-1]] = [item for it in self._values.get(level[:-1], ()) for item in _items(*it)]
        siblings = [(path, each) for path, each in parents if type(each) is type(first)]
        info.context.count_values(len(siblings))
        if not siblings or info.field_name == "__typename":
            return
        field = declaration(info.parent_type.fields[info.field_name])
        if load := field.metadata.get(LOAD):
            load([each for _, each in siblings], **python_arguments(info.schema, field, arguments))
        if not info.field_nodes[0].selection_set:
            return
        values = self._values[level] = []
        for parent_path, parent in siblings:
            info.context.check_time()
            path = Path(parent_path, info.path.key, info.path.typename)
            try:
                self._resolved[path] = resolve(parent, info._replace(path=path), **arguments)
            except FATAL_ERRORS:
                raise
            except Exception as error:
                self._resolved[path] = error  # Execution raises a result that is an exception, at its own path.
            values.append((path, self._resolved[path]))


def _level_of(path: Path | None) -> Level:
    steps = []
    while path:
        if isinstance(path.key, str):
            steps.append((path.key, path.typename))
        path = path.prev
    return tuple(reversed(steps))


def _items(path: Path | None, value: Any) -> Iterator[tuple[Path | None, Any]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _items(Path(path, index, None), item)
    else:
        yield path, value
