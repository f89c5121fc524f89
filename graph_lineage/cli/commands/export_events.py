"""`graph-lineage export-events`."""

from contextlib import closing
from pathlib import Path

import click

from graph_lineage.cli.options import option
from graph_lineage.cli.output_file import open_output
from graph_lineage.cli.settings_options import data_dir_option, journal_option
from graph_lineage.cli.terminal import printable
from graph_lineage.ingest.unreadable import NO_LIMITS, event_in
from graph_lineage.journal.opening import is_journal_file, open_existing
from graph_lineage.journal.records import DamagedEvent
from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.arrival_member import with_arrival


@click.command()
@data_dir_option
@journal_option
@option(
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path),
    default="-",
    help="File to write; - is standard output.",
)
@option("--with-arrivals", is_flag=True, help="Add when each event arrived, and the name of the key that sent it.")
def command(with_arrivals: bool, data_dir: Path, journal: str | None, output: Path) -> None:
    """Write every event in the journal, one a line. The server may be running."""
    if is_journal_file(output, data_dir):
        raise BadInput(f"{output} is the journal itself: name another file")
    with closing(open_existing(data_dir, journal)) as opened, open_output(output, private=True) as file:
        for entry in opened.entries():
            try:
                body = event_in(entry.intact_body(), NO_LIMITS)
                file.write((with_arrival(body, entry.received, entry.sender) if with_arrivals else body) + b"\n")
            except DamagedEvent as error:
                click.echo(f"Left out, as it is damaged: {error}", err=True)
            except BadInput as error:
                click.echo(f"Left out, as it is not an event: {printable(str(error))}", err=True)
