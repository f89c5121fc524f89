"""`graph-lineage serve`."""

import logging
import os
import signal
import socket
from contextlib import ExitStack, closing

import click

from graph_lineage import __version__
from graph_lineage.api.app import create_app
from graph_lineage.api.auth.middleware import AuthMiddleware
from graph_lineage.api.auth.settings import AuthSettings
from graph_lineage.api.request_log import RequestLog
from graph_lineage.cli.auth_options import auth_options
from graph_lineage.cli.demo_setup import demo_service
from graph_lineage.cli.http_server import DrainingServer
from graph_lineage.cli.kafka_options import kafka_options
from graph_lineage.cli.logs import configure_logs
from graph_lineage.cli.options import option
from graph_lineage.cli.settings_options import (
    ALERTS,
    LIMITS,
    STORAGE,
    role_option,
    sensitive_tags_option,
    settings_options,
)
from graph_lineage.ingest.kafka import KafkaFeed
from graph_lineage.ingest.kafka_settings import KafkaSettings
from graph_lineage.journal.opening import holds_journal, open_watched
from graph_lineage.model.errors import LineageError
from graph_lineage.server.service import Service
from graph_lineage.settings import Role, Settings
from graph_lineage.util.runtime import tune_interpreter

_log = logging.getLogger(__name__)

_LAST_PROJECTION_SECONDS = 5


@click.command()
@option("--host", default="127.0.0.1", help="Address to listen on.")
@option("--port", type=click.IntRange(0, 65535), default=5000, help="Port to listen on; 0 picks a free one.")
@option("--demo", is_flag=True, help="Serve a made-up company, from a temporary folder.")
@option("--instance", help="This server's label in its logs.  [default: the host's name and the port]")
@option("--log-format", type=click.Choice(["auto", "json", "text"]), default="auto", help="auto: text on a terminal.")
@option("--log-level", type=click.Choice(["debug", "info", "warning", "error"]), default="info", help="Least to log.")
@option("--log-requests", is_flag=True, help="Log each request's key name, route, operation, status and time.")
@option(
    "--drain-seconds",
    type=click.FloatRange(0, 3600),
    default=1.0,
    help="How long after SIGTERM to answer 503 before closing the port.",
)
@settings_options(role_option, *STORAGE, sensitive_tags_option, *LIMITS, *ALERTS)
@kafka_options
@auth_options
def command(
    host: str,
    port: int,
    demo: bool,
    instance: str | None,
    log_format: str,
    log_level: str,
    log_requests: bool,
    drain_seconds: float,
    settings: Settings,
    kafka: KafkaSettings | None,
    auth: AuthSettings,
) -> None:
    """Take OpenLineage events on a webhook, and answer over GraphQL."""
    _refuse_what_cannot_work(settings, demo=demo, kafka=bool(kafka))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # until the server runs, so that a demo cleans up
    with ExitStack() as opened:
        configure_logs(instance or socket.gethostname(), log_format, log_level)
        shared = opened.enter_context(closing(open_watched(settings.journal))) if settings.journal else None
        guard, tls = AuthMiddleware(auth, settings.data_dir, host, shared), auth.uvicorn_tls()
        listener = opened.enter_context(_listen(host, port))
        port = listener.getsockname()[1]
        instance = instance or f"{socket.gethostname()}:{port}"
        configure_logs(instance, log_format, log_level)
        service = opened.enter_context(
            demo_service(settings) if demo else Service(settings, multiprocess=True, journal=shared)
        )
        opened.callback(_finish_projecting, service)
        feed = kafka and opened.enter_context(
            KafkaFeed(kafka, instance, service.intake, service.accept, service.metrics)
        )
        app = create_app(service)
        server = DrainingServer(guard.around(app), service, drain_seconds, feed.leave if feed else None, **tls)
        if log_requests:
            server.config.app = RequestLog(server.metrics_middleware, app.routes)
        engine = service.engine.name if service.has_graph else None
        journal = shared.name if shared else service.journal.id
        _log.info(
            "serving", extra={"version": __version__, "engine": engine, "journal": journal, "role": settings.role}
        )
        if shared and holds_journal(settings.data_dir):
            _log.warning("the journal and keys in %s are not used; `move-journal` copies them", settings.data_dir)
        address = f"{auth.scheme}://{f'[{host}]' if ':' in host else host}:{port}"
        if settings.role in (Role.ALL, Role.QUERY):
            click.echo(f"Explorer  {address}/\nGraphQL   {address}/graphql  (try it at {address}/graphiql)")
        if settings.role in (Role.ALL, Role.INGEST):
            click.echo(f"Webhook   {address}/api/v1/lineage")
        tune_interpreter(large_answers=not service.query_workers)
        server.run([listener])


def _refuse_what_cannot_work(settings: Settings, *, demo: bool, kafka: bool) -> None:
    role = settings.role
    if demo and kafka:
        raise click.UsageError("--demo keeps no events, so it must not take any from --kafka")
    if demo and settings.journal:
        raise click.UsageError("--demo is kept apart from real data, so it must not write to --journal")
    if role is not Role.ALL and not settings.journal:
        raise click.UsageError(f"--role {role} needs --journal, since servers cannot share a data folder")
    if role in (Role.QUERY, Role.PROJECT) and not settings.neo4j:
        raise click.UsageError(f"--role {role} needs --neo4j, since servers cannot share the embedded engine")
    if role in (Role.QUERY, Role.PROJECT) and kafka:
        raise click.UsageError(f"--role {role} takes no events, so --kafka needs --role ingest, or no role")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise LineageError(f"cannot listen on {host}:{port}: {cause}; choose another with --host or --port") from error


def _finish_projecting(service: Service) -> None:
    if service.settings.journal:  # Its events do not wait for this server.
        return
    seconds = max(0, _LAST_PROJECTION_SECONDS - service.engine.silence())
    if not service.catch_up(seconds) and (pending := service.pending_events):
        _log.warning("events wait in the journal for the next start", extra={"pending": pending})
