"""`graph-lineage restore`."""

from contextlib import closing
from pathlib import Path

import click

from graph_lineage.api.auth.key_file import KEY_FILE_NAME
from graph_lineage.cli.damage import report_damage
from graph_lineage.cli.settings_options import data_dir_option, journal_option
from graph_lineage.cli.terminal import counted
from graph_lineage.journal.opening import open_shared
from graph_lineage.maintenance.backup import restore, restore_shared
from graph_lineage.server.name_key import NAME_KEY_FILE


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
@journal_option
def command(file: Path, data_dir: Path, journal: str | None) -> None:
    """Check the backup in FILE, and make a data folder of it, or fill an empty --journal."""
    if journal:
        with closing(open_shared(journal)) as shared:
            (events, damage), target = restore_shared(file, shared, [KEY_FILE_NAME, NAME_KEY_FILE]), shared.name
    else:
        (events, damage), target = restore(file, data_dir, [KEY_FILE_NAME, NAME_KEY_FILE]), str(data_dir)
    report_damage(damage, "set aside")
    click.echo(f"Restored {counted(events, 'event')} to {target}. `serve` fills the graph from them.")
