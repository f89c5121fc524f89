"""`graph-lineage backup`."""

from pathlib import Path

import click

from graph_lineage.api.auth.key_file import KEY_FILE_NAME
from graph_lineage.cli.damage import report_damage
from graph_lineage.cli.settings_options import data_dir_option, journal_option
from graph_lineage.cli.terminal import counted
from graph_lineage.maintenance.backup import back_up
from graph_lineage.server.name_key import NAME_KEY_FILE


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_option
@journal_option
def command(file: Path, data_dir: Path, journal: str | None) -> None:
    """Copy the journal and the keys into FILE. The server may be running."""
    events, damage = back_up(data_dir, journal, file, [KEY_FILE_NAME, NAME_KEY_FILE])
    report_damage(damage, "set aside in the backup")
    click.echo(f"Backed up {counted(events, 'event')} to {file}.")
