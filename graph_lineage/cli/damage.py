"""How a command names the damaged events that it met."""

from collections.abc import Sequence

import click

from graph_lineage.cli.terminal import counted


def report_damage(damage: Sequence[str], outcome: str) -> None:
    for each in damage:
        click.echo(f"Damaged: {each}.", err=True)
    if damage:
        click.echo(f"{counted(len(damage), 'damaged event')} {outcome}. Sending an event again heals it.", err=True)
