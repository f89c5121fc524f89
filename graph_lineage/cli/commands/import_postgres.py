"""`graph-lineage import-postgres`: a database's tables, views and effective access."""

import re
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import click

from graph_lineage.cli.imports import deliver, import_options, with_progress
from graph_lineage.cli.options import option
from graph_lineage.cli.terminal import counted
from graph_lineage.importers.postgres.catalog import Catalog
from graph_lineage.importers.postgres.events import snapshot_of
from graph_lineage.model.errors import LineageError, TimedOut, Unavailable
from graph_lineage.model.secrets import redact_text
from graph_lineage.settings import Settings

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_RETRY_SECONDS = 60


def _interval(given: str) -> int:
    """The message does not quote it, since a forgotten value makes it the DSN."""
    if not (match := re.fullmatch(r"([1-9]\d{0,4}) ?([smhd])", given.strip())):
        raise click.BadParameter("it takes an interval such as 30s, 10m, 6h or 1d")
    return int(match[1]) * _SECONDS[match[2]]


def _namespace(given: str) -> str:
    if not given.strip() or "@" in given or redact_text(given) != given:
        raise click.BadParameter("it takes a namespace such as postgres://HOST:5432, with no user or password")
    return given.strip().rstrip("/")


# click would quote an extra argument, which may be the `password=...` of a DSN that lacks its quotes.
@click.command(context_settings={"allow_extra_args": True})
@click.argument("dsn", envvar="GRAPH_LINEAGE_DSN")
@option("--namespace", type=_namespace, metavar="TEXT", help="The datasets' namespace, if not postgres://HOST:PORT.")
@option("--every", type=_interval, metavar="INTERVAL", help="Import again this often, such as 10m, until stopped.")
@option("--role-prefix", default=Settings.role_prefix, help="What the server's role tags start with.")
@import_options
def command(
    dsn: str, namespace: str | None, every: int | None, role_prefix: str, output: str | None, resend: bool, url: str,
    api_key: str | None,
) -> None:  # fmt: skip
    """Import a PostgreSQL database's tables, the lineage of its views, and what each role can read.

    DSN is a URI such as postgresql://USER@HOST/DATABASE, or libpq's keywords, and may be in GRAPH_LINEAGE_DSN. The
    password may be in PGPASSWORD or ~/.pgpass. Any role that can connect will do: only system catalogs are read.
    """
    if click.get_current_context().args:
        raise click.UsageError("give one DSN, in quotes if it has spaces")
    try:
        from graph_lineage.importers.postgres.address import Address
        from graph_lineage.importers.postgres.reading import read_database
    except ImportError:
        raise LineageError(
            "import-postgres needs the `postgres` extra: `uv sync --extra postgres`, or `pip install '.[postgres]'`"
        ) from None
    address = Address(dsn)

    def run(first: bool) -> None:
        own_namespace, catalog = read_database(address, partial(with_progress, unit="views"))
        snapshot = snapshot_of(catalog, namespace or own_namespace, role_prefix)
        deliver(snapshot, _summary(catalog), output, resend and first, url, api_key)

    if every:
        _repeat(run, every)
    else:
        run(True)


def _summary(catalog: Catalog) -> str:
    relations = [each for each in catalog.relations.values() if each.is_imported]
    views, roles = (
        sum(bool(it.definition) for it in relations),
        sum(not it.is_predefined for it in catalog.roles.values()),
    )
    tables = counted(len(relations) - views, "table")
    return f"{tables}, {counted(views, 'view')} and {counted(roles, 'role')} of {catalog.database}"


def _repeat(run: Callable[[bool], None], seconds: int) -> None:
    """Until SIGTERM or Ctrl-C. Until one import has worked, a failure that is no outage ends it too."""
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(partial(signal.signal, signal.SIGTERM, handler))
    first = True
    with suppress(KeyboardInterrupt):
        while True:
            started = time.monotonic()
            try:
                run(first)
            except LineageError as error:
                if first and not isinstance(error, Unavailable | TimedOut):
                    raise
                pause, now = min(seconds, _RETRY_SECONDS), datetime.now(UTC).isoformat(timespec="seconds")
                click.echo(f"{now} The import failed, and starts again in {pause} s: {error}", err=True)
                time.sleep(pause)
            else:
                first = False
                time.sleep(max(0, started + seconds - time.monotonic()))
