"""Who sent a request, as far as its key tells."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from graph_lineage.api.auth.scopes import Forbidden, Scope

CALLER = "graph_lineage.caller"
"""Where `AuthMiddleware` leaves the caller in the ASGI scope. Absent on a server without keys."""


class Caller(NamedTuple):
    name: str
    """The key's name, or else its id. It is safe to store and to show."""
    scopes: frozenset[Scope]
    namespaces: tuple[str, ...] = ()
    """Patterns of those that its events may change. Without any, all."""


def is_admin(request: Mapping[str, Any]) -> bool:
    """On a server without keys, everyone is."""
    caller: Caller | None = request.get(CALLER)
    return caller is None or Scope.ADMIN in caller.scopes


def key_name(request: Mapping[str, Any]) -> str:
    """Empty if the request had no valid key, or needed none."""
    caller: Caller | None = request.get(CALLER)
    return caller.name if caller else ""


def require(request: Mapping[str, Any], needed: Scope) -> None:
    """Also for what the route alone does not tell, such as a mutation sent to /graphql."""
    if not is_admin(request) and needed not in (held := request[CALLER].scopes):
        raise Forbidden(f"this needs a key with the {needed} scope, and the key sent has {' and '.join(sorted(held))}")
