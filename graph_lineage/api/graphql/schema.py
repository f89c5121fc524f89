"""The schema: every part under `roots/`, merged."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import strawberry
from strawberry.extensions import SchemaExtension
from strawberry.schema.config import StrawberryConfig

from graph_lineage.api.discovery import gather
from graph_lineage.api.graphql import roots
from graph_lineage.api.graphql.batching import BatchLoading
from graph_lineage.api.graphql.executor import Executor
from graph_lineage.api.graphql.guards import Guards
from graph_lineage.api.times import asked_instant
from graph_lineage.model.time import to_datetime

_DATE_TIME = strawberry.scalar(
    name="DateTime",
    description=(
        "A time in RFC 3339. As input, also milliseconds since 1970, "
        "and a bare date or a time without an offset, which is read as UTC."
    ),
    serialize=lambda moment: moment.isoformat().replace("+00:00", "Z"),
    parse_value=lambda value: to_datetime(asked_instant(value)),
)


class Schema(strawberry.Schema):
    def __init__(
        self,
        query: type,
        mutation: type | None = None,
        extensions: Iterable[type[SchemaExtension]] = (),
        **options: Any,
    ) -> None:
        super().__init__(
            query,
            mutation,
            extensions=[Guards, BatchLoading, *extensions],
            execution_context_class=Executor,
            config=StrawberryConfig(scalar_map={datetime: _DATE_TIME}),
            **options,
        )

    def process_errors(self, *_: object, **__: object) -> None:
        """Strawberry would log every error. `answer_request` logs only those that are our fault."""


def _merged(name: str, description: str) -> type | None:
    parts = gather(roots, name)
    return strawberry.type(type(name, tuple(parts), {}), description=description) if parts else None


_query = _merged("Query", "Lineage, the catalogue and governance.")
assert _query is not None
schema = Schema(
    _query, _merged("Mutation", "People's own notes and decisions. They are kept in the journal, like events.")
)
