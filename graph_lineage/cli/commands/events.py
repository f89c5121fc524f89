"""`graph-lineage events`: what is in a running server's journal."""

import json
from urllib.parse import quote

import click

from graph_lineage.cli import answers
from graph_lineage.cli.event_rows import COLUMNS, filter_options, rows_of, warn_of_other_journals
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import dataset_ref, format_option, namespace_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import echo_event
from graph_lineage.client import Json

_ROUTE = "/api/v1/admin/events"
_PAGE = 1000


@click.group()
def command() -> None:
    """List or read the events in a running server's journal, with when each arrived and who sent it."""


@command.command("list")
@click.argument("dataset", required=False)
@namespace_option
@filter_options
@option("--limit", type=click.IntRange(min=1), metavar="N", default=1000, help="Most events to show.")
@format_option()
@server_options
def list_events(
    dataset: str | None, namespace: str | None, limit: int, output: str, url: str, api_key: str | None,
    **filters: str | None,
) -> None:  # fmt: skip
    """In the order of their arrival. With a DATASET, those that name it by any of its names."""
    events: list[Json] = []
    with Remote(url, api_key) as remote:
        named = dataset_ref(remote, dataset, namespace) or {}
        asked: Json = {**filters, "namespace": named.get("namespace"), "dataset": named.get("name"), "after": 0}
        while asked["after"] is not None and len(events) <= limit:
            page = json.loads(remote.get(_ROUTE, asked | {"limit": min(_PAGE, limit + 1 - len(events))}))
            events, asked["after"] = events + page["events"], page["next"]
    answers.show(output, events[:limit], COLUMNS, rows_of(events[:limit]), "No event matches.")
    warn_of_other_journals(page)
    if len(events) > limit:
        click.echo("There are more: raise --limit.", err=True)


@command.command()
@click.argument("event_id", metavar="ID")
@server_options
def show(event_id: str, url: str, api_key: str | None) -> None:
    """Print one, with its credentials hidden."""
    with Remote(url, api_key) as remote:
        echo_event(remote.get(f"{_ROUTE}/{quote(event_id, safe='')}"))
