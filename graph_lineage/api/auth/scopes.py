"""The scope that each request needs. A route that nobody listed here is locked, not open."""

from enum import StrEnum

from graph_lineage.model.errors import LineageError


class Scope(StrEnum):
    INGEST = "ingest"
    READ = "read"
    ADMIN = "admin"


class Forbidden(LineageError):
    code = "FORBIDDEN"


HEALTH_CHECKS = frozenset({"/healthz", "/readyz"})
_PAGES = frozenset({"/", "/graphiql"})
_WEBHOOKS = [base + "/api/v1/lineage" + batch for base in ("", "/openapi/openlineage") for batch in ("", "/batch")]
_POSTS = {"/graphql": Scope.READ, **dict.fromkeys(_WEBHOOKS, Scope.INGEST)}
_ADMIN_ROUTES = "/api/v1/admin/"


def needed_scope(method: str, path: str) -> Scope | None:
    if method in ("GET", "HEAD"):
        if path in HEALTH_CHECKS or path in _PAGES or path.startswith("/assets/"):
            return None
        return Scope.ADMIN if path.startswith(_ADMIN_ROUTES) else Scope.READ
    return _POSTS.get(path.removesuffix("/"), Scope.ADMIN) if method == "POST" else Scope.ADMIN
