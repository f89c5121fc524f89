"""`graph-lineage import-marquez`: copy a Marquez server's event history to a running server."""

import sys
from pathlib import Path

import click
from pydantic import ValidationError
from tqdm import tqdm

from graph_lineage.cli.files import read_text
from graph_lineage.cli.options import option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted, printable
from graph_lineage.cli.times import time
from graph_lineage.importers.marquez.history import BEGINNING, MarquezHistory
from graph_lineage.importers.marquez.progress import Progress
from graph_lineage.model.errors import BadInput, LineageError
from graph_lineage.model.time import format_instant, parse_instant


@click.command()
@click.argument("marquez_url", metavar="URL")
@option("--marquez-api-key", help="Key to send to Marquez as a bearer token.")
@option("--since", type=time, metavar="TIME", help="Import only events from this time on.")
@option("--page-size", type=click.IntRange(1, 10_000), default=500, help="Events to ask Marquez for at a time.")
@option(
    "--progress-file",
    type=click.Path(dir_okay=False, path_type=Path),
    default="marquez-import.json",
    help="Where an unfinished import keeps its place.",
)
@server_options
def command(
    marquez_url: str,
    marquez_api_key: str | None,
    since: str | None,
    page_size: int,
    progress_file: Path,
    url: str,
    api_key: str | None,
) -> None:
    """Copy the event history of the Marquez at URL to a running server.

    If the import is interrupted, the same command resumes it. Importing an event again changes nothing. Each event
    that the server refuses is reported, the rest are imported, and the exit status is then 1.
    """
    with MarquezHistory(marquez_url, marquez_api_key) as marquez, Remote(url, api_key) as remote:
        fresh = Progress(marquez=marquez.url, server=remote.url, next_from=parse_instant(since) if since else BEGINNING)
        progress = _resumed(progress_file, fresh)
        done = progress.imported + progress.refused
        total = done + marquez.count(progress.next_from)
        with tqdm(total=total, initial=done, unit=" events", disable=None, leave=False) as bar:
            try:
                for page in marquez.pages(progress.next_from, page_size):
                    for refusal in progress.send(page, remote):
                        tqdm.write(printable(refusal), file=sys.stderr)
                    progress.save(progress_file)
                    bar.update(len(page.events))
            except LineageError as error:
                if not progress_file.exists():
                    raise
                raise LineageError(f"{error}. Run the same command again to resume") from error
    progress_file.unlink()
    summary = f"Imported {counted(progress.imported, 'event')} from {marquez.url} to {remote.url}"
    click.echo(f"{summary}; {progress.refused:,} refused." if progress.refused else f"{summary}.")
    if (unlisted := total - progress.imported - progress.refused) > 0:
        click.echo(f"Marquez counts {unlisted:,} more that it does not list: it gives out no dataset or job events.")
    if progress.refused:
        sys.exit(1)


def _resumed(path: Path, fresh: Progress) -> Progress:
    if not path.exists():
        return fresh
    advice = "delete it to start again, or name another with --progress-file"
    try:
        saved = Progress.model_validate_json(read_text(str(path)))
    except ValidationError as error:
        raise BadInput(f"{path} is not a progress file that this release can read: {advice}") from error
    if (saved.marquez, saved.server) != (fresh.marquez, fresh.server):
        raise BadInput(printable(f"{path} belongs to an import from {saved.marquez} to {saved.server}: {advice}"))
    click.echo(f"Resuming at {format_instant(saved.next_from)}, after {counted(saved.imported, 'event')}.", err=True)
    return saved
