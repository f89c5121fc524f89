"""`graph-lineage sources`: the databases and stores behind the datasets."""

import click

from graph_lineage.cli import answers
from graph_lineage.cli.query_options import at_option, format_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.client import LARGEST_PAGE

_QUERY = """
query Sources($at: DateTime, $first: Int!) {
  sources(at: $at) { alias kind attached namespace uri datasets(first: $first) { name } }
}
"""
_NAMED_IN_A_TABLE = 3


@click.command()
@at_option
@format_option()
@server_options
def command(at: str | None, output: str, url: str, api_key: str | None) -> None:
    """List the sources, whether each is attached, and their datasets."""
    with Remote(url, api_key) as remote:
        sources = remote.graphql(_QUERY, {"at": at, "first": LARGEST_PAGE})["sources"]
    rows = []
    for source in sources:
        names = [dataset["name"] for dataset in source["datasets"]]
        if len(names) == LARGEST_PAGE:
            click.echo(f"Only the first {len(names):,} datasets of a source are listed.", err=True)
        if output == "table" and len(names) > _NAMED_IN_A_TABLE + 1:
            names[_NAMED_IN_A_TABLE:] = [f"and {len(names) - _NAMED_IN_A_TABLE:,} more"]
        rows.append((source["alias"], source["kind"], source["attached"], source["namespace"], names))
    answers.show(output, sources, ("alias", "kind", "attached", "namespace", "datasets"), rows, "No source is known.")
