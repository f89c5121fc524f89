"""`graph-lineage separate`: keep two names apart."""

from typing import Any

import click

from graph_lineage.cli.name_pairs import decide, pair_options


@click.command()
@pair_options
def command(**arguments: Any) -> None:
    """Keep two names apart, whatever links them, and print both datasets."""
    decide("separateDatasets", **arguments)
