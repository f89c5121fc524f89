"""The routes that a server with a role answers."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from graph_lineage.api.routes import health, webhook
from graph_lineage.model.errors import NotFound
from graph_lineage.settings import Role

_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]


def routes_for(role: Role, routes: list[BaseRoute]) -> list[BaseRoute]:
    async def refuse(request: Request) -> Response:
        wanted = Role.INGEST if any(request.url.path == each.path for each in webhook.routes) else Role.QUERY
        raise NotFound(f"this server has --role {role}: ask one with --role {wanted}, or with no role")

    if role is Role.ALL:
        return routes
    if role is Role.QUERY:
        others = [route for route in routes if route not in webhook.routes]
        return [*(Route(each.path, refuse, methods=["POST"]) for each in webhook.routes), *others]
    own = webhook.routes if role is Role.INGEST else []
    return [*own, *health.routes, Route("/{rest:path}", refuse, methods=_METHODS)]
