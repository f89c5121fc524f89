"""`graph-lineage restore`."""

from pathlib import Path

import click

from graph_lineage.api.auth.key_file import KEY_FILE_NAME
from graph_lineage.cli.damage import report_damage
from graph_lineage.cli.settings_options import data_dir_option
from graph_lineage.cli.terminal import counted
from graph_lineage.maintenance.backup import restore


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
def command(file: Path, data_dir: Path) -> None:
    """Check the backup in FILE, and make a data folder of it."""
    events, damage = restore(file, data_dir, [KEY_FILE_NAME])
    report_damage(damage, "set aside")
    click.echo(f"Restored {counted(events, 'event')} to {data_dir}. `serve` fills the graph from them.")
