"""`graph-lineage impact`: what a change would reach."""

import click

from graph_lineage.cli import answers
from graph_lineage.cli.query_options import (
    at_option,
    depth_option,
    direct_only_option,
    format_option,
    namespace_option,
    window_options,
)
from graph_lineage.cli.remote import Remote, server_options


@click.command()
@click.argument("dataset")
@click.argument("field", required=False)
@namespace_option
@depth_option
@window_options
@at_option
@direct_only_option
@format_option("mermaid", "dot")
@server_options
def command(
    dataset: str, field: str | None, namespace: str | None, depth: int | None, since: str | None, until: str | None,
    at: str | None, direct_only: bool, output: str, url: str, api_key: str | None,
) -> None:  # fmt: skip
    """List everything downstream of a dataset or a field, with its jobs, owners and the roles that read it.

    A dataset whose SQL names a column and takes nothing from it is listed as a reference.
    What may be affected beyond a blind spot comes last, and is marked as not certain.
    """
    if direct_only and field is None:
        raise click.UsageError("--direct-only needs a FIELD: only column lineage tells keys from values")
    with Remote(url, api_key) as remote:
        found = remote.find_dataset(dataset, namespace)
        start = {"namespace": found.namespace, "dataset": found.name, "field": field}
        reach = {"depth": depth, "since": since, "until": until, "at": at, "indirect": not direct_only}
        answers.write(remote.stream("/api/v1/export/impact", {**start, **reach, "format": output}))
