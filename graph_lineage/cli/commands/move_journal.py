"""`graph-lineage move-journal`."""

from contextlib import closing
from pathlib import Path

import click
from tqdm import tqdm

from graph_lineage.api.auth.key_file import KEY_FILE_NAME, KeyFile
from graph_lineage.api.auth.shared_keys import SharedKeys
from graph_lineage.cli.damage import report_damage
from graph_lineage.cli.options import option
from graph_lineage.cli.terminal import counted
from graph_lineage.journal.alert_tables import AlertTables
from graph_lineage.journal.opening import open_existing, open_shared
from graph_lineage.journal.store import Journal
from graph_lineage.maintenance.move import move
from graph_lineage.server.name_key import move_name_key


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@option("--journal", metavar="URI", required=True, help="The PostgreSQL database to move them into.")
@option(
    "--keys-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of API keys that is kept outside the folders.",
)
def command(folders: tuple[Path, ...], journal: str, keys_file: Path | None) -> None:
    """Copy the events, keys and alert rules of the data FOLDERS into PostgreSQL. Run again, it adds what is new."""
    files = [*(folder / KEY_FILE_NAME for folder in folders), *([keys_file] if keys_file else [])]
    keys = [key for file in files for key in KeyFile(file).read()]
    with closing(open_shared(journal)) as target, tqdm(unit=" events", disable=None) as bar:
        # Keys come first, so that no server shows the events to callers who have none.
        new_keys = SharedKeys(target).merge(keys)
        move_name_key(folders, target)
        moved = move(folders, target, bar.update)
        new_rules = sum(_move_alerts(folder, target) for folder in folders)
    report_damage(moved.damage, "set aside")
    click.echo(f"Added {counted(moved.events, 'event')} and {counted(new_keys, 'key')} to {target.name}.")
    if new_rules:
        click.echo(f"Added {counted(new_rules, 'alert rule')}.")
    for folder in moved.still_serving:
        click.echo(f"A server is still using {folder}: run this again once it has stopped.", err=True)


def _move_alerts(folder: Path, target: Journal) -> int:
    with closing(open_existing(folder)) as source:
        return AlertTables(source).move_to(AlertTables(target))
