"""Health checks and metrics."""

from prometheus_client import generate_latest
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.http import RETRY_AFTER, json_response, service_of
from graph_lineage.model.errors import BadInput


async def alive(request: Request) -> Response:
    return json_response({"status": "ok"})


async def ready(request: Request) -> Response:
    """`?for=ingest` leaves the graph out of it: a load balancer should keep sending events while Neo4j is away."""
    service = service_of(request)
    problems = {None: service.problem, "ingest": service.ingest_problem, "queries": service.query_problem}
    if (purpose := request.query_params.get("for")) not in problems:
        raise BadInput("`for` must be ingest or queries")
    if problem := problems[purpose]:
        return json_response({"status": "unavailable", "reason": problem}, 503, RETRY_AFTER)
    return json_response({"status": "ready"})


async def metrics(request: Request) -> Response:
    text = await run_in_threadpool(generate_latest, service_of(request).metrics.registry)
    return Response(text, media_type="text/plain; version=0.0.4")


routes = [Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", metrics)]
