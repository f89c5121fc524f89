"""`graph-lineage retract`."""

import json

import click

from graph_lineage.cli import answers
from graph_lineage.cli.event_rows import COLUMNS, filter_options, rows_of, warn_of_other_journals
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import format_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@filter_options
@option("--reason", default="", help="Why. It is journalled with the retraction.")
@option("--dry-run", is_flag=True, help="List the events, and retract nothing.")
@format_option()
@server_options
def command(
    ids: tuple[str, ...], reason: str, dry_run: bool, output: str, url: str, api_key: str | None, **filters: str | None
) -> None:
    """Make events count as never sent, for good: by their ids, by --run, or by --sender and a period.

    The graph is emptied and refilled, which takes as long as a rebuild. Answers are incomplete meanwhile, and say so.
    """
    given = {name: value for name, value in filters.items() if value is not None}
    with Remote(url, api_key) as remote:
        asked = {**given, "ids": ids, "reason": reason, "dryRun": dry_run}
        answer = remote.post("/api/v1/admin/retractions", json.dumps(asked).encode())
    answers.show(output, answer, COLUMNS, rows_of(answer["events"]), "No event of this journal is left to retract.")
    if not ids:
        warn_of_other_journals(answer)
    summary = f"{'Would retract' if dry_run else 'Retracted'} {counted(answer['count'], 'event')}"
    before = f"; {answer['alreadyRetracted']:,} had been already" * bool(answer["alreadyRetracted"])
    click.echo(f"{summary}{before}.", err=output != "table")
