"""`graph-lineage retractions`."""

import json

import click

from graph_lineage.cli import answers
from graph_lineage.cli.query_options import format_option
from graph_lineage.cli.remote import Remote, server_options

_COLUMNS = ("id", "time", "by", "events", "waiting", "reason")


@click.command()
@format_option()
@server_options
def command(output: str, url: str, api_key: str | None) -> None:
    """List who retracted events, when and why, on any server of the graph. JSON has the events' ids."""
    with Remote(url, api_key) as remote:
        found = json.loads(remote.get("/api/v1/admin/retractions"))["retractions"]
    rows = ([len(each[name]) if name == "events" else each[name] for name in _COLUMNS] for each in found)
    answers.show(output, found, _COLUMNS, rows, "Nothing was retracted.")
