"""`graph-lineage gaps`: which producer to mend first."""

import click

from graph_lineage.cli import answers
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import at_option, format_option, window_input, window_options
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.client import LARGEST_PAGE

_QUERY = """
query Gaps($namespace: String, $window: Window, $at: DateTime, $first: Int!) {
  gaps(namespace: $namespace, window: $window, at: $at, first: $first) {
    items {
      datasetsBehind fieldsBehind job { namespace name } producer dataset { namespace name } sources { namespace name }
      kind message
    }
    totalCount
  }
}
"""
_COLUMNS = ("datasets", "fields", "job", "producer", "namespace", "dataset", "kind", "message")


@click.command()
@option("--namespace", help="Only the writes into this namespace.")
@window_options
@at_option
@option("--limit", type=click.IntRange(1, LARGEST_PAGE), metavar="N", default=50, help="Most gaps to show.")
@format_option()
@server_options
def command(
    namespace: str | None, since: str | None, until: str | None, at: str | None, limit: int, output: str, url: str,
    api_key: str | None,
) -> None:  # fmt: skip
    """List the writes that lack column lineage, those with the most datasets and fields behind them first."""
    variables = {"namespace": namespace, "window": window_input(since, until, at), "at": at, "first": limit}
    with Remote(url, api_key) as remote:
        page = remote.graphql(_QUERY, variables)["gaps"]
    rows = (
        (
            *(gap["datasetsBehind"], gap["fieldsBehind"], gap["job"] and gap["job"]["name"], gap["producer"]),
            *(gap["dataset"]["namespace"], gap["dataset"]["name"], gap["kind"], gap["message"]),
        )
        for gap in page["items"]
    )
    answers.show(output, page["items"], _COLUMNS, rows, "No gaps found.")
    if page["totalCount"] > limit:
        click.echo(f"These are {limit:,} of {page['totalCount']:,} gaps: raise --limit.", err=True)
