"""`graph-lineage who-used`: who really read or wrote a dataset, beside who may."""

from dataclasses import asdict

import click

from graph_lineage.cli import answers
from graph_lineage.cli.query_options import format_option, namespace_option, window_input, window_options
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.client.usage import usage_by_role


@click.command()
@click.argument("dataset")
@namespace_option
@window_options
@format_option()
@server_options
def command(
    dataset: str, namespace: str | None, since: str | None, until: str | None, output: str, url: str,
    api_key: str | None,
) -> None:  # fmt: skip
    """Count each role's reads and writes of a dataset, beside what it was granted in that time.

    A run with several roles counts for each. The row without a role holds the runs that named none.
    """
    window = window_input(since, until)
    with Remote(url, api_key) as remote:
        named = remote.find_dataset(dataset, namespace)._asdict()
        uses = [asdict(use) for use in usage_by_role(remote, named, window)]
    header = ("role", "may", "reads", "writes", "failed", "last", "subjects")
    answers.show(output, uses, header, ([*use.values()] for use in uses), "No grant and no run names it.")
