"""`graph-lineage ingest`: send files of events to a running server."""

import sys
from collections import deque
from collections.abc import Iterator

import click
from tqdm import tqdm

from graph_lineage.cli.files import EVENT_SUFFIXES, display_name, find_files, read_records
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted
from graph_lineage.client import Delivery
from graph_lineage.model.errors import BadInput, LineageError


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@server_options
def command(paths: tuple[str, ...], url: str, api_key: str | None) -> None:
    """Send files of OpenLineage events to a running server.

    A PATH is a file, a folder, or - for standard input. A file holds one event, an array of events or one event a
    line, and may be gzipped. Each bad event is reported with its file and line, the rest are sent, and the exit
    status is then 1. Sending an event again changes nothing.
    """
    upload = _Upload()
    with Remote(url, api_key) as remote, tqdm(unit=" events", disable=None, leave=False) as progress:
        try:
            for delivery in remote.deliveries(upload.events(paths)):
                progress.update(upload.settle(delivery))
        except LineageError as error:
            if not upload.accepted:
                raise
            done = counted(upload.accepted, "event")
            raise LineageError(f"{error}. {done} arrived before that, and it is safe to send them again") from error
    if not upload.accepted and not upload.problems:
        raise BadInput("found no events to send")
    summary = f"Sent {counted(upload.accepted, 'event')} from {counted(upload.files, 'file')} to {remote.url}"
    click.echo(f"{summary}; {counted(upload.problems, 'problem')}." if upload.problems else f"{summary}.")
    if upload.problems:
        sys.exit(1)


class _Upload:
    def __init__(self) -> None:
        self.accepted = self.problems = self.files = 0
        self._places: deque[str] = deque()
        self._settled = 0

    def events(self, paths: tuple[str, ...]) -> Iterator[bytes]:
        for given in paths:
            try:
                files = find_files([given], EVENT_SUFFIXES)
            except BadInput as error:
                self._report(str(error))
            else:
                for path in files:
                    yield from self._events_in(path)

    def settle(self, delivery: Delivery) -> int:
        """Reports what the server refused of one batch, and returns the size of the batch."""
        places = [self._places.popleft() for _ in range(delivery.accepted + len(delivery.rejected))]
        for position, reason in delivery.rejected:
            self._report(f"{places[position - self._settled]}: {reason}")
        self.accepted += delivery.accepted
        self._settled += len(places)
        return len(places)

    def _events_in(self, path: str) -> Iterator[bytes]:
        name, previous_line, on_this_line = display_name(path), 0, 0
        try:
            for line, body, problem in read_records(path):
                previous_line, on_this_line = line, on_this_line + 1 if line == previous_line else 1
                place = f"{name}:{line}" if on_this_line == 1 else f"{name}:{line} (event {on_this_line} of the line)"
                if problem:
                    self._report(f"{place}: {problem}")
                else:
                    self._places.append(place)
                    yield body
        except BadInput as error:
            self._report(str(error))
        self.files += bool(previous_line)

    def _report(self, problem: str) -> None:
        self.problems += 1
        tqdm.write(problem, file=sys.stderr)
