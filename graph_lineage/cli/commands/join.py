"""`graph-lineage join`: make two names one dataset."""

from typing import Any

import click

from graph_lineage.cli.name_pairs import decide, pair_options


@click.command()
@pair_options
def command(**arguments: Any) -> None:
    """Make two names one dataset, and print it with its aliases."""
    decide("joinDatasets", **arguments)
