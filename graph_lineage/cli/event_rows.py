"""What `events` and `retract` share."""

from collections.abc import Iterable, Iterator

import click

from graph_lineage.api.export.tables import Row
from graph_lineage.cli.options import Command, option, with_options
from graph_lineage.cli.terminal import printable
from graph_lineage.cli.times import time
from graph_lineage.client import Json

COLUMNS = ("id", "time", "received_at", "sender", "late", "type", "name", "run", "retracted")


def filter_options(command: Command) -> Command:
    return with_options(
        command,
        option("--run", metavar="RUN_ID", help="Only the events of this run."),
        option("--sender", help="Only events from the key of this name. '' stands for no key."),
        option("--since", type=time, help="Only events that arrived from this on: 2026-03-02T10:30Z, or 7d."),
        option("--until", type=time, help="Only events that arrived before this."),
    )


def rows_of(events: Iterable[Json]) -> Iterator[Row]:
    return ([event[name.replace("_at", "At")] for name in COLUMNS] for event in events)


def warn_of_other_journals(answer: Json) -> None:
    if others := ", ".join(answer["otherJournals"]):
        click.echo(printable(f"Not searched: journal {others}. Ask each server of the fleet in turn."), err=True)
