"""Exports. They stream, and have neither the size limit nor the time limit of a GraphQL answer."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.dispatch import Work
from graph_lineage.api.export import edges, impact, matrix
from graph_lineage.api.graphql.context import Context
from graph_lineage.api.http import dispatcher_of, in_query_thread
from graph_lineage.api.streaming import QueuedStreamingResponse
from graph_lineage.api.times import asked_instant
from graph_lineage.model.errors import BadInput, NotFound
from graph_lineage.model.time import DAWN, FOREVER, At, When, Window
from graph_lineage.services.access.impact import impact_of
from graph_lineage.services.access.matrix import Matrix
from graph_lineage.services.lineage.lookup import require_dataset, require_field
from graph_lineage.services.lineage.namespace_edges import NamespaceEdges
from graph_lineage.services.lineage.notices import STALE
from graph_lineage.util.staleness import STALE_HEADER

_CHUNK_CHARACTERS = 1 << 16
_STALE = b"stale"
_FILES = {
    "table": ("text/plain", "txt"),
    "json": ("application/json", "json"),
    "ndjson": ("application/x-ndjson", "ndjson"),
    "csv": ("text/csv", "csv"),
    "mermaid": ("text/plain", "mmd"),
    "dot": ("text/vnd.graphviz; charset=utf-8", "dot"),
}

Instant = Annotated[int, BeforeValidator(asked_instant)]


class _Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    namespace: str
    at: Instant = FOREVER
    format: str = "json"


class _MatrixQuestion(_Question):
    dataset: str = ""


class _LineageQuestion(_Question):
    since: Instant = DAWN
    until: Instant = FOREVER
    indirect: bool = True

    @property
    def when(self) -> When:
        if self.model_fields_set.isdisjoint(("since", "until")):
            return At(self.at)
        if "at" in self.model_fields_set:
            raise BadInput("give `at`, or `since` and `until`, not both")
        return Window(self.since, self.until)


class _ImpactQuestion(_LineageQuestion):
    dataset: str = Field(min_length=1)
    field: str = ""
    depth: int | None = None


class _EdgesQuestion(_LineageQuestion):
    level: Literal["field", "dataset"] = "field"


Question = TypeVar("Question", bound=_Question)


async def export_impact(request: Request) -> Response:
    asked = _question(request, _ImpactQuestion)
    return await _streamed(request, "impact", partial(_impact, asked, asked.when), impact.FORMATS, asked.format)


async def export_matrix(request: Request) -> Response:
    asked = _question(request, _MatrixQuestion)
    return await _streamed(request, "matrix", partial(_matrix, asked), matrix.FORMATS, asked.format)


async def export_edges(request: Request) -> Response:
    asked = _question(request, _EdgesQuestion)
    return await _streamed(request, "edges", partial(_edges, asked, asked.when), edges.FORMATS, asked.format)


def _edges(asked: _EdgesQuestion, when: When, context: Context) -> Iterator[str]:
    found = NamespaceEdges(context.session, context.service.naming.dataset(asked.namespace, "").namespace, when)
    if asked.level == "dataset":
        return edges.FORMATS[asked.format](edges.DATASET_COLUMNS, edges.rows(found.of_datasets()))
    return edges.FORMATS[asked.format](edges.FIELD_COLUMNS, edges.rows(found.of_fields(indirect=asked.indirect)))


def _impact(asked: _ImpactQuestion, when: When, context: Context) -> Iterator[str]:
    session, name = context.session, context.service.naming.dataset(asked.namespace, asked.dataset)
    start = require_field(session, name, asked.field) if asked.field else require_dataset(session, name)
    found = impact_of(session, start, when, depth=asked.depth, indirect=asked.indirect)
    found.notices += [STALE] * session.stale
    return impact.FORMATS[asked.format](found)


def _matrix(asked: _MatrixQuestion, context: Context) -> Iterator[str]:
    name = context.service.naming.dataset(asked.namespace, asked.dataset)
    return matrix.FORMATS[asked.format](Matrix(context.session, name, asked.at))


def _question(request: Request, kind: type[Question]) -> Question:
    try:
        return kind.model_validate(dict(request.query_params))
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(f"parameter {str(problem['loc'][0])[:60]!r}: {problem['msg'].lower()}") from error


async def _streamed(
    request: Request, name: str, text: Work[Iterator[str]], formats: Collection[str], form: str
) -> Response:
    if form not in formats:
        raise BadInput(f"format must be one of {', '.join(formats)}")
    chunks = dispatcher_of(request).stream(partial(_chunks, text), request.scope)
    # Worked out before the first byte is sent, so that a failure still gets its status.
    stale = await in_query_thread(request, lambda: next(chunks) == _STALE)
    media_type, suffix = _FILES[form]
    headers = {"Content-Disposition": f'attachment; filename="{name}.{suffix}"'}
    return QueuedStreamingResponse(request, chunks, headers | ({STALE_HEADER: "true"} if stale else {}), media_type)


def _chunks(text: Work[Iterator[str]], context: Context) -> Iterator[bytes]:
    """The first says only whether the answer is stale."""
    try:
        pieces = text(context)
    except NotFound as error:
        hint = f"; did you mean: {', '.join(error.suggestions)}" if error.suggestions else ""
        raise NotFound(f"{error}{hint}") from error
    yield _STALE if context.stale else b""
    yield from iter(partial(_next_chunk, pieces), b"")


def _next_chunk(pieces: Iterator[str]) -> bytes:
    taken, size = [], 0
    for piece in pieces:
        taken.append(piece)
        if (size := size + len(piece)) >= _CHUNK_CHARACTERS:
            break
    return "".join(taken).encode()


routes = [
    Route("/api/v1/export/edges", export_edges),
    Route("/api/v1/export/impact", export_impact),
    Route("/api/v1/export/matrix", export_matrix),
]
