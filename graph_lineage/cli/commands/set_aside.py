"""`graph-lineage set-aside`: events that could not be projected."""

import json
from collections.abc import Iterator
from typing import Any

import click

from graph_lineage.cli.options import option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted, echo_event, echo_json, printable
from graph_lineage.model.errors import LineageError

_ROUTE = "/api/v1/admin/set-aside"
_positions = click.argument("positions", type=click.IntRange(min=1), nargs=-1)


@click.group()
def command() -> None:
    """List, read, retry or dismiss the events that a running server could not project."""


@command.command("list")
@option("--format", "layout", type=click.Choice(["table", "json"]), default="table", help="How to print them.")
@server_options
def list_events(layout: str, url: str, api_key: str | None) -> None:
    """Each one's position in the journal, when it came, and why it failed."""
    with Remote(url, api_key) as remote:
        events = list(_listed(remote))
    if layout == "json":
        return echo_json(events)
    for event in events:
        click.echo(printable(f"{event['position']:>8}  {event['received'][:19]}Z  {event['reason']}"))
    click.echo(f"{counted(len(events), 'event')} set aside.")


@command.command()
@click.argument("position", type=click.IntRange(min=1))
@server_options
def show(position: int, url: str, api_key: str | None) -> None:
    """Print one, with its credentials hidden."""
    with Remote(url, api_key) as remote:
        body = remote.get(f"{_ROUTE}/{position}")
    echo_event(body)


@command.command()
@_positions
@option("--all", "everything", envvar="GRAPH_LINEAGE_RETRY_ALL", is_flag=True, help="Every one on the list.")
@server_options
def retry(positions: tuple[int, ...], everything: bool, url: str, api_key: str | None) -> None:
    """Project them again, after an upgrade or a change of limits."""
    failed = 0
    with Remote(url, api_key) as remote:
        chosen = _chosen(remote, positions, everything)
        for position in chosen:
            answer = remote.post(f"{_ROUTE}/{position}/retry", b"{}")
            if not answer["projected"]:
                failed += 1
                click.echo(printable(f"{position}: {answer['reason']}"))
    click.echo(f"Projected {counted(len(chosen) - failed, 'event')}.")
    if failed:
        raise LineageError(f"{counted(failed, 'event')} failed again")


@command.command()
@_positions
@option("--all", "everything", envvar="GRAPH_LINEAGE_DISMISS_ALL", is_flag=True, help="Every one on the list.")
@server_options
def dismiss(positions: tuple[int, ...], everything: bool, url: str, api_key: str | None) -> None:
    """Take them off the list. They stay in the journal, and a rebuild or a retraction tries them again."""
    with Remote(url, api_key) as remote:
        chosen = _chosen(remote, positions, everything)
        for position in chosen:
            remote.post(f"{_ROUTE}/{position}/dismiss", b"{}")
    click.echo(f"Dismissed {counted(len(chosen), 'event')}.")


def _chosen(remote: Remote, positions: tuple[int, ...], everything: bool) -> list[int]:
    if bool(positions) == everything:
        raise click.UsageError("give either the positions of events, or --all")
    return list(dict.fromkeys(positions)) or [event["position"] for event in _listed(remote)]


def _listed(remote: Remote) -> Iterator[dict[str, Any]]:
    after = 0
    while page := json.loads(remote.get(_ROUTE, {"after": after}))["events"]:
        yield from page
        after = page[-1]["position"]
