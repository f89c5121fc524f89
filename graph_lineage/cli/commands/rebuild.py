"""`graph-lineage rebuild`."""

from contextlib import closing
from pathlib import Path

import click
from tqdm import tqdm

from graph_lineage.cli.options import option
from graph_lineage.cli.settings_options import STORAGE, other_data_dirs_option, settings_options
from graph_lineage.cli.terminal import counted
from graph_lineage.journal.opening import open_existing
from graph_lineage.maintenance.rebuild import check_rebuild, rebuild
from graph_lineage.settings import Settings


@click.command()
@settings_options(*STORAGE)
@other_data_dirs_option
@option("--force", metavar="JOURNAL", multiple=True, help="Go ahead though this journal may not be replayed in full.")
def command(settings: Settings, other_data_dir: tuple[Path, ...], force: tuple[str, ...]) -> None:
    """Empty the graph of what this product wrote, and replay the journal into it.

    On Neo4j, servers may be running: each refills the graph from its own journal. It deletes nothing unless it
    has seen that every journal in the graph can be replayed, or that journal's id is given with --force.
    """
    with closing(open_existing(settings.data_dir, settings.journal)) as journal:
        others = len(check_rebuild(settings, journal, other_data_dir, force) - {journal.id})
        total = journal.count_after(0)
        with tqdm(total=total, unit=" events", disable=None) as progress:
            rebuild(settings, journal, lambda pending: progress.update(max(0, total - pending - progress.n)))
        click.echo(f"Replayed {total:,} events; {journal.count_set_aside():,} were set aside.")
    if others:
        click.echo(
            f"The graph also held {counted(others, 'other journal')}: each is replayed by its own server, if any."
        )
