"""The flags that make up a server's `Settings`."""

import dataclasses
import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from graph_lineage.cli.options import option, with_options
from graph_lineage.openlineage.decoding import DEEPEST_NESTING
from graph_lineage.settings import Role, Settings

_DEFAULTS = Settings()
_SECONDS = click.FloatRange(min=0)


def _namespace_map(_context: click.Context, _parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if not re.fullmatch(r"[^=]+=.+", pair):
            raise click.BadParameter("write each as FROM=TO")
    return dict(pair.split("=", 1) for pair in pairs)


def _sensitive_tags(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    tags = tuple(tag for each in given for part in each.split(",") if (tag := part.strip()))
    if any(tag.startswith("=") or tag.endswith("=") for tag in tags):
        raise click.BadParameter("write each as KEY or KEY=VALUE")
    return tags


def _alert_hosts(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    hosts = tuple(host for each in given for part in each.lower().split(",") if (host := part.strip()))
    if not all(re.fullmatch(r"((\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\])(:[0-9]{1,5})?", it) for it in hosts):
        raise click.BadParameter("write each as HOST, HOST:PORT or *.DOMAIN, in ASCII, with no scheme or path")
    return hosts


def _public_url(_context: click.Context, _parameter: click.Parameter, given: str | None) -> str | None:
    if given and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~%/-]*)?", given, re.ASCII):
        raise click.BadParameter("write it like https://lineage.example.com, with no password, query or fragment")
    return given.rstrip("/") if given else None


data_dir_option = option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=_DEFAULTS.data_dir,
    help="Folder of the journal, and of the embedded graph.",
)

journal_option = option(
    "--journal",
    metavar="URI",
    help="A PostgreSQL database for the journal and the keys: postgresql://... Without it, the data folder.",
)

role_option = option(
    "--role",
    type=click.Choice([role.value for role in Role]),
    default=Role.ALL.value,
    envvar="GRAPH_LINEAGE_SERVER_ROLE",  # GRAPH_LINEAGE_ROLE may be set for the commands that ask.
    callback=lambda _context, _parameter, name: Role(name),
    help="Only take events, answer queries, or write the graph. It needs --journal.",
)

other_data_dirs_option = option(
    "--other-data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    multiple=True,
    help="Data folder of another server of the same graph. Repeat it for each.",
)

STORAGE = (
    data_dir_option,
    journal_option,
    option("--neo4j", metavar="URI", help="Neo4j's address. Without it, the embedded engine."),
    option("--neo4j-user", default=_DEFAULTS.neo4j_user, help="Neo4j's user."),
    option("--neo4j-password", help="Neo4j's password. Prefer the variable to the flag."),
    option("--neo4j-database", help="Neo4j's database.  [default: the user's home database]"),
    option(
        "--lock-timeout",
        type=click.FloatRange(min=2),
        help="Seconds after which a frozen writer loses Neo4j's write lock.  [default: 30, or 5 with --journal]",
    ),
    option("--role-prefix", default=_DEFAULTS.role_prefix, help="What the key of a role tag starts with."),
    option(
        "--namespace-map",
        metavar="FROM=TO",
        multiple=True,
        callback=_namespace_map,
        help="Read one dataset namespace as another. May be repeated.",
    ),
    option(
        "--name-key",
        help="Keys the tags of names with a hidden part. Prefer the variable.  [default: kept with the journal]",
    ),
    option("--infer-sql/--no-infer-sql", default=True, help="Work out column lineage from SQL where none is stated."),
    option(
        "--max-clock-skew",
        type=click.IntRange(min=0),
        metavar="SECONDS",
        default=_DEFAULTS.max_clock_skew,
        help="Set aside an event dated further ahead of its arrival than this. 0 switches the check off.",
    ),
)

sensitive_tags_option = option(
    "--sensitive-tags",
    metavar="KEY[=VALUE],...",
    multiple=True,
    default=_DEFAULTS.sensitive_tags,
    callback=_sensitive_tags,
    help="Tags that make a field protected in an audit.",
)

ALERTS = (
    option(
        "--alert-hosts",
        metavar="HOST[:PORT],...",
        multiple=True,
        callback=_alert_hosts,
        help="The only hosts that alerts may be sent to.  [default: none]",
    ),
    option(
        "--alert-interval",
        type=click.FloatRange(0.05, 3600),
        default=_DEFAULTS.alert_interval,
        help="Least seconds between two searches for changes to alert on.",
    ),
    option(
        "--alert-lateness",
        type=click.IntRange(900, 86_400),
        metavar="SECONDS",
        default=_DEFAULTS.alert_lateness,
        help="A change that arrives later than this after its time is history, and sends no alert.",
    ),
    option(
        "--public-url", metavar="URL", callback=_public_url, help="Where people open the explorer, for links in alerts."
    ),
)

LIMITS = (
    option("--max-event-bytes", type=click.IntRange(min=1), default=_DEFAULTS.max_event_bytes, help="Largest event."),
    option("--max-batch-bytes", type=click.IntRange(min=1), default=_DEFAULTS.max_batch_bytes, help="Largest batch."),
    option(
        "--max-body-memory",
        type=click.IntRange(min=1),
        default=_DEFAULTS.max_body_memory,
        help="Bytes of request bodies under way before new ones get 503.",
    ),
    option(
        "--max-connections",
        type=click.IntRange(min=1),
        default=_DEFAULTS.max_connections,
        help="Open connections, past which the idlest are closed.",
    ),
    option(
        "--read-timeout",
        type=click.FloatRange(min=0, min_open=True),
        default=_DEFAULTS.read_timeout,
        help="Seconds that a client may keep the server waiting for its request.",
    ),
    option(
        "--max-json-depth",
        type=click.IntRange(10, DEEPEST_NESTING),
        default=_DEFAULTS.max_json_depth,
        help="Deepest JSON.",
    ),
    option(
        "--max-answer-fields", type=click.IntRange(min=1), default=_DEFAULTS.max_answer_fields, help="Largest trace."
    ),
    option("--query-timeout", type=_SECONDS, default=_DEFAULTS.query_timeout, help="Seconds that one query may take."),
    option(
        "--read-wait", type=_SECONDS, default=_DEFAULTS.read_wait, help="Seconds that a query waits for earlier events."
    ),
    option(
        "--max-queued-queries",
        type=click.IntRange(min=1),
        default=_DEFAULTS.max_queued_queries,
        help="Queries that may wait or run at once before new ones get 503.",
    ),
    option(
        "--max-backlog",
        type=click.IntRange(min=1),
        default=_DEFAULTS.max_backlog,
        help="Events that may wait for the graph before new ones get 503.",
    ),
    option(
        "--min-free-bytes",
        type=click.IntRange(min=0),
        default=_DEFAULTS.min_free_bytes,
        help="Free space on the journal's disk below which new events get 503.",
    ),
)


def settings_options(*flags: Callable[[Any], Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds these flags, which arrive together as `settings: Settings`."""
    names = {field.name for field in dataclasses.fields(Settings)}

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def gathered(**given: Any) -> Any:
            settings = Settings(**{name: given.pop(name) for name in names & given.keys()})
            return command(settings=settings, **given)

        return with_options(gathered, *flags)

    return decorate
