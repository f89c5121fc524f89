"""One request, read as Marquez reads it, and its answer or error in Marquez's form."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import unquote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route
from starlette.types import Scope

from graph_lineage.api.graphql.context import Context
from graph_lineage.api.http import error_response, json_response, read_graph
from graph_lineage.graph.paging import LARGEST_PAGE
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.errors import BadInput, LineageError
from graph_lineage.openlineage.naming import Naming
from graph_lineage.util.staleness import STALE_HEADER

_LARGEST_NUMBER = 2**31 - 1


@dataclass(frozen=True)
class MarquezRequest:
    http: Request
    context: Context

    @property
    def session(self) -> ReadSession:
        return self.context.session

    @property
    def naming(self) -> Naming:
        return self.context.service.naming

    @property
    def most_nodes(self) -> int:
        return self.context.service.settings.max_answer_fields

    def part(self, name: str) -> str:
        return unquote(self.http.path_params.get(name, ""))

    def text(self, name: str) -> str:
        return self.http.query_params.get(name, "")

    def required(self, name: str) -> str:
        if not self.text(name).strip():
            raise BadInput(f"query param {name} must not be blank")
        return self.text(name)

    def number(self, name: str, default: int, most: int = _LARGEST_NUMBER) -> int:
        given = self.text(name).strip() or str(default)
        if not (given.isascii() and given.isdigit() and len(given) <= 10 and int(given) <= most):
            raise BadInput(f"query param {name} must be a whole number from 0 to {most}")
        return int(given)

    def choices(self, name: str, allowed: Collection[str]) -> list[str]:
        """In any letter case: the Python client sends `True`."""
        given = [each.upper() for each in self.http.query_params.getlist(name) if each]
        if any(each not in allowed for each in given):
            raise BadInput(f"query param {name} must be one of {', '.join(allowed)}")
        return given

    def page(self) -> slice:
        offset = self.number("offset", 0)
        return slice(offset, offset + self.number("limit", 100, LARGEST_PAGE))


class ReadRoute(Route):
    """Matches the path as it was sent, so that `%2F` in a name is not taken for a slash."""

    def __init__(self, path: str, view: Callable[[MarquezRequest], Any]) -> None:
        async def endpoint(request: Request) -> Response:
            try:
                return await read_graph(request, partial(_answer, view))
            except LineageError as error:
                return _refusal(error)

        super().__init__(f"/api/v1{path}", endpoint, name=view.__name__)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        raw: bytes | None = scope.get("raw_path")
        return super().matches({**scope, "path": raw.decode(errors="replace").removesuffix("/")} if raw else scope)


def _answer(view: Callable[[MarquezRequest], Any], context: Context) -> Response:
    headers = {STALE_HEADER: "true"} if context.session.stale else None
    return json_response(view(MarquezRequest(Request(dict(context.request)), context)), headers=headers)


def _refusal(error: LineageError) -> Response:
    usual = error_response(error)
    body: dict[str, Any] = {"code": usual.status_code, "message": str(error)}
    if usual.status_code == 400:
        body["errors"] = [str(error)]
    retry = {name: value for name, value in usual.headers.items() if name == "retry-after"}
    return json_response(body, usual.status_code, retry)
