"""`graph-lineage prune`."""

from datetime import UTC, datetime
from pathlib import Path

import click
from tqdm import tqdm

from graph_lineage.cli.options import option
from graph_lineage.cli.settings_options import STORAGE, other_data_dirs_option, settings_options
from graph_lineage.cli.terminal import counted
from graph_lineage.cli.times import time
from graph_lineage.maintenance.deployment import open_deployment
from graph_lineage.maintenance.prune import Pruning
from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import format_instant, parse_instant, to_instant
from graph_lineage.settings import Settings


@click.command()
@option("--before", type=time, required=True, help="Runs that ended before this: 2026-03-02, or 90d for 90 days ago.")
@option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
@settings_options(*STORAGE)
@other_data_dirs_option
def command(before: str, dry_run: bool, settings: Settings, other_data_dir: tuple[Path, ...]) -> None:
    """Remove old runs from the graph and the journal, for good. No answer about a later time changes.

    Give it the settings that the server has.
    """
    cutoff = parse_instant(before)
    if cutoff > to_instant(datetime.now(UTC)):
        raise BadInput(f"--before {format_instant(cutoff)} is in the future")
    with open_deployment(settings, other_data_dir) as deployment:
        with tqdm(total=deployment.events(), unit=" events", disable=None) as bar:
            pruning = Pruning(deployment, cutoff, bar.update)
            plan = pruning.plan()
        runs, events = (plan.runs, plan.events) if dry_run else pruning.carry_out()
    click.echo(
        f"{'Would remove' if dry_run else 'Removed'} {counted(runs, 'run')} ({counted(events, 'event')}) "
        f"that ended before {format_instant(cutoff)}, keeping {plan.kept:,} that answers depend on."
    )
