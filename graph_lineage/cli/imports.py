"""What the commands that import a snapshot share: their flags, and sending or writing the events."""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import click
import orjson
from tqdm import tqdm

from graph_lineage.cli.files import display_name, read_records
from graph_lineage.cli.options import Command, option
from graph_lineage.cli.output_file import STDOUT, open_output
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import printable
from graph_lineage.importers.snapshot import Inventory, Json, Plan, Snapshot, Subject, digests_of, plan_import
from graph_lineage.importers.upload import plan_against, send_plan
from graph_lineage.model.errors import LineageError
from graph_lineage.model.time import to_instant

Item = TypeVar("Item")


def import_options(command: Command) -> Command:
    """Adds the flags that arrive as `output`, `resend`, `url` and `api_key`."""
    command = option("--resend", is_flag=True, help="Also send what has not changed.")(server_options(command))
    written = "Write the events to this file, or - for standard output, and send nothing."
    # Not GRAPH_LINEAGE_OUTPUT: set for `export-events`, it would keep an import from being sent.
    return option("--output", "-o", metavar="FILE", envvar="GRAPH_LINEAGE_IMPORT_OUTPUT", help=written)(command)


def with_progress(items: Iterable[Item], unit: str) -> Iterator[Item]:
    yield from tqdm(items, unit=f" {unit}", disable=None, leave=False)


def now() -> int:
    return to_instant(datetime.now(UTC))


def deliver(snapshot: Snapshot, found: str, output: str | None, resend: bool, url: str, api_key: str | None) -> None:
    """`found` says what was read, such as `12 tables and 3 roles`."""
    for note in snapshot.notes:
        click.echo(printable(note), err=True)
    if output:
        plan, place = _write(snapshot, output, resend), "standard output" if output == STDOUT else display_name(output)
    else:
        with Remote(url, api_key) as remote:
            plan, place = plan_against(remote, snapshot, now(), everything=resend), remote.url
            total = sum(map(len, (plan.opening, plan.endings, plan.changes, plan.closing)))
            with tqdm(total=total, unit=" events", disable=None, leave=False) as progress:
                send_plan(remote, plan, progress.update)
    counts = f"{plan.changed:,} new or changed, {plan.ended:,} gone, {plan.unchanged:,} unchanged"
    outcome = counts if plan.closing else "nothing has changed"
    click.echo(printable(f"Imported {found} to {place}: {outcome}."), err=output == STDOUT)


def _write(snapshot: Snapshot, path: str, resend: bool) -> Plan:
    """The file gets the whole state, and ends whatever its earlier versions held besides."""
    earlier = _earlier_events(snapshot, path)
    last = Inventory.read(snapshot.scope, earlier.pop()["job"].get("facets", {}) if earlier else {})
    present = digests_of(snapshot)
    difference = plan_import(snapshot, last, now(), present if resend else ())
    if last.instant and not difference.closing:
        return difference
    known = present.keys() | dict(last.digests)
    whole = plan_import(snapshot, last, now(), present)
    events = [*(event for event in earlier if Subject.of(event) not in known), *whole.endings, *whole.changes]
    lines = (orjson.dumps(event) + b"\n" for event in events + whole.closing)
    try:
        with open_output(Path(path), private=False) as file:
            file.writelines(lines)
    except OSError as error:
        raise LineageError(f"cannot write {display_name(path)}: {error.strerror or error}") from error
    return difference


def _earlier_events(snapshot: Snapshot, path: str) -> list[Json]:
    """Those of the same import, which end with its inventory. Any other file is just replaced."""
    if path == STDOUT or not os.path.isfile(path):
        return []
    try:
        events = [orjson.loads(record.body) for record in read_records(path)]
        subjects = list(map(Subject.of, events))
    except (LineageError, ValueError, KeyError, TypeError):
        return []
    return events if subjects[-1:] == [Subject.of({"job": snapshot.scope._asdict()})] else []
