"""The explorer and GraphiQL: files built from `web/`, which may load nothing from another origin."""

import gzip
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from graph_lineage.graph import statements
from graph_lineage.model.names import content_id

_STATIC = Path(__file__).parents[2] / "static"

# Not left to `mimetypes`, which on Windows takes its answers from the registry.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
    ".cypher": "text/plain",
}

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# GraphiQL's dialogs add style elements, and its editor has images inside its style sheet.
_GRAPHIQL_POLICY = _POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'").replace("blob:", "data:")


@dataclass(frozen=True)
class _File:
    plain: bytes
    gzipped: bytes
    etag: str


@cache
def _read(path: Path) -> _File:
    content = path.read_bytes()
    return _File(content, gzip.compress(content, compresslevel=6), f'W/"{content_id(content)}"')


@cache
def _assets() -> dict[str, Path]:
    """The only files that a request can name. The explorer fills in its queries for "Copy as Cypher"."""
    folders = [_STATIC / "assets", statements.FOLDER / "browser", statements.FOLDER / "explorer"]  # The last wins.
    return {path.name: path for folder in folders for path in folder.glob("*") if path.suffix in _MEDIA_TYPES}


def _respond(request: Request, path: Path, policy: str = _POLICY) -> Response:
    file = _read(path)
    named_by_content = path.parent.name == "assets"
    headers = {
        "Cache-Control": "public, max-age=31536000, immutable" if named_by_content else "no-cache",
        "Content-Security-Policy": policy,
        "ETag": file.etag,
        "Referrer-Policy": "same-origin",
        "Vary": "Accept-Encoding",
        "X-Content-Type-Options": "nosniff",
    }
    if request.headers.get("if-none-match") == file.etag:
        return Response(status_code=304, headers=headers)
    content = file.plain
    if "gzip" in request.headers.get("accept-encoding", ""):
        content, headers["Content-Encoding"] = file.gzipped, "gzip"
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[path.suffix])


def explorer(request: Request) -> Response:
    return _respond(request, _STATIC / "index.html")


def graphiql(request: Request) -> Response:
    return _respond(request, _STATIC / "graphiql.html", _GRAPHIQL_POLICY)


def asset(request: Request) -> Response:
    path = _assets().get(request.path_params["name"])
    return _respond(request, path) if path else PlainTextResponse("No such file. Reload the page.", status_code=404)


routes = [Route("/", explorer), Route("/graphiql", graphiql), Route("/assets/{name}", asset)]
