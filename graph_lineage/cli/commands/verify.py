"""`graph-lineage verify`."""

from pathlib import Path

import click
from tqdm import tqdm

from graph_lineage.cli.damage import report_damage
from graph_lineage.cli.settings_options import STORAGE, other_data_dirs_option, settings_options
from graph_lineage.cli.terminal import counted, printable
from graph_lineage.maintenance.deployment import open_deployment
from graph_lineage.maintenance.verify import verify
from graph_lineage.model.errors import LineageError
from graph_lineage.settings import Settings


@click.command()
@settings_options(*STORAGE)
@other_data_dirs_option
def command(settings: Settings, other_data_dir: tuple[Path, ...]) -> None:
    """Compare the graph with a clean replay of the journal. Give it the settings that the server has."""
    with (
        open_deployment(settings, other_data_dir) as deployment,
        tqdm(total=deployment.events(), unit=" events", disable=None) as bar,
    ):
        verdict = verify(deployment, bar.update)
    for example in verdict.examples:
        click.echo(f"{example.problem:<9}  {example.kind}  {printable(example.where)}")
    if verdict.pending or verdict.set_aside:
        click.echo(f"Not compared: {counted(verdict.pending, 'event')} pending, {verdict.set_aside:,} set aside.")
    if verdict.damage:
        report_damage(verdict.damage, "left out of the replay")
        raise LineageError(
            f"the journal is damaged, and has {counted(verdict.differences, 'difference')} from the graph; "
            "heal it before a `rebuild`: see docs/backup.md"
        )
    if verdict.differences:
        raise LineageError(
            f"the graph and the journal have {counted(verdict.differences, 'difference')}; `rebuild` removes them, "
            "and refuses if the graph is the only copy of some events"
        )
    click.echo(
        f"The graph matches the journal: {counted(verdict.events, 'event')}, {verdict.items:,} nodes and relationships."
    )
