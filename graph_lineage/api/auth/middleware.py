"""Authentication. It is plain ASGI and leaves bodies alone, so the webhook loses only microseconds to it."""

from pathlib import Path

from starlette import types as asgi
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse

from graph_lineage.api.auth.caller import CALLER, require
from graph_lineage.api.auth.key_file import KEY_FILE_NAME, KeyFile
from graph_lineage.api.auth.keyring import Keyring
from graph_lineage.api.auth.origins import OriginGuard, is_loopback, normal_origin
from graph_lineage.api.auth.scopes import HEALTH_CHECKS, Forbidden, Scope, needed_scope
from graph_lineage.api.auth.settings import AuthSettings
from graph_lineage.api.auth.shared_keys import WatchedKeys
from graph_lineage.api.bounds import BOUNDS
from graph_lineage.api.http import CDAP_STALE_HEADER, CDAP_TRUNCATED_HEADER
from graph_lineage.journal.shared import SharedJournal
from graph_lineage.model.errors import BadInput, Unavailable
from graph_lineage.util.staleness import STALE_HEADER

_CODES = {401: "UNAUTHENTICATED", 403: Forbidden.code, 415: BadInput.code, 503: Unavailable.code}
_BROWSER_HEADERS = ((b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"SAMEORIGIN"))


class AuthMiddleware:
    """Made before anything is opened or bound, because it refuses unsafe settings. `around` then guards the app."""

    def __init__(self, settings: AuthSettings, data_dir: Path, host: str, journal: SharedJournal | None = None) -> None:
        file = KeyFile(settings.keys_file or data_dir / KEY_FILE_NAME)
        self.keyring = Keyring(WatchedKeys(journal) if journal and not settings.keys_file else file, settings.keys)
        self._bounds = settings.bounds
        self._origins = [normal_origin(origin) for origin in settings.cors_origins]
        self._guard = OriginGuard(
            [host, *settings.allowed_hosts], self._origins, on_network=settings.allow_unauthenticated
        )
        is_exposed = not is_loopback(host) and not settings.allow_unauthenticated
        if not self.keyring.store.is_known and (is_exposed or "*" in self._origins):
            self.keyring.lock()
        if self.keyring.is_locked():
            return
        make_one = "make one with `graph-lineage keys create --scope admin`"
        if is_exposed:
            raise BadInput(
                f"without an API key the server listens only on loopback, not on {host or 'every address'}: "
                f"{make_one}, or pass --allow-unauthenticated"
            )
        if "*" in self._origins:
            raise BadInput(f"--cors-origins '*' would let any web page in, so it needs an API key: {make_one}")

    def around(self, app: asgi.ASGIApp) -> asgi.ASGIApp:
        async def guarded(scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
            if scope["type"] == "lifespan":
                return await app(scope, receive, send)
            method = scope.get("method", "CONNECT")
            needed = needed_scope(method, scope["path"])
            if rejection := self._rejection(scope, method, needed):
                return await _refusal(scope["path"], *rejection)(scope, receive, send)
            scope[BOUNDS] = self._bounds
            await app(scope, receive, send if needed is Scope.INGEST else _with_browser_headers(send))

        if not self._origins:
            return guarded
        return CORSMiddleware(
            guarded,
            allow_origins=self._origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=[
                "Content-Disposition",
                "Retry-After",
                STALE_HEADER,
                CDAP_STALE_HEADER,
                CDAP_TRUNCATED_HEADER,
            ],
        )

    def _rejection(self, scope: asgi.Scope, method: str, needed: Scope | None) -> tuple[int, str] | None:
        if needed is None and scope["path"] in HEALTH_CHECKS:
            return None
        headers = dict(scope["headers"])
        if not self.keyring.is_locked():
            return self._guard.rejection(method, headers, public=needed is None)
        # A browser never adds a bearer key by itself, so with keys a foreign page has nothing to borrow.
        if needed is None:
            return None
        kind, _, key = headers.get(b"authorization", b"").partition(b" ")
        is_bearer = kind.lower() == b"bearer"
        caller = self.keyring.caller(key.strip()) if is_bearer else None
        if not caller and self.keyring.store.problem:  # Producers drop an event that gets 401.
            return 503, "the API keys cannot be read, as the journal's database is away"
        if not is_bearer:
            return 401, "this server needs an API key, sent as Authorization: Bearer KEY"
        if not caller:
            return 401, "the API key is unknown or revoked"
        scope[CALLER] = caller
        try:
            require(scope, needed)
        except Forbidden as error:
            return 403, str(error)
        return None


def _refusal(path: str, status: int, cause: str) -> JSONResponse:
    in_graphql = {"errors": [{"message": cause, "extensions": {"code": _CODES[status]}}]}
    headers = {401: {"WWW-Authenticate": 'Bearer realm="graph-lineage"'}, 503: {"Retry-After": "1"}}.get(status)
    return JSONResponse(in_graphql if path == "/graphql" else {"error": cause}, status, headers)


def _with_browser_headers(send: asgi.Send) -> asgi.Send:
    async def sending(message: asgi.Message) -> None:
        if message["type"] == "http.response.start":
            headers = list(message.get("headers", ()))
            present = {name for name, _ in headers}
            message["headers"] = headers + [header for header in _BROWSER_HEADERS if header[0] not in present]
        await send(message)

    return sending
