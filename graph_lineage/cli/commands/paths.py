"""`graph-lineage paths`: how one field reaches another."""

import click

from graph_lineage.cli import answers
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import (
    at_option,
    direct_only_option,
    format_option,
    guess_option,
    window_input,
    window_options,
)
from graph_lineage.cli.remote import Remote, server_options

_QUERY = """
query Paths(
  $source: FieldRef!, $target: FieldRef!, $window: Window, $at: DateTime, $indirect: Boolean!, $first: Int!,
  $guess: Boolean!
) {
  fieldPathSearch(
    source: $source, target: $target, window: $window, at: $at, indirect: $indirect, first: $first, guess: $guess
  ) {
    paths { edges { ...Edge guessed } }
    hasMore
    blindSpots { kind message }
  }
}
"""


@click.command()
@click.argument("source", nargs=2, metavar="FROM_DATASET FROM_FIELD")
@click.argument("target", nargs=2, metavar="TO_DATASET TO_FIELD")
@option("--from-namespace", help="The first dataset's namespace. Needed only if several hold that name.")
@option("--to-namespace", help="The second dataset's namespace.")
@window_options
@at_option
@direct_only_option
@guess_option
@option("--limit", type=click.IntRange(1, 1000), metavar="N", default=10, help="Most paths to show.")
@format_option()
@server_options
def command(
    source: tuple[str, str], target: tuple[str, str], from_namespace: str | None, to_namespace: str | None,
    since: str | None, until: str | None, at: str | None, direct_only: bool, guess: bool, limit: int, output: str,
    url: str, api_key: str | None,
) -> None:  # fmt: skip
    """Show the paths from a field to one downstream of it, shortest first."""
    reach = {"window": window_input(since, until, at), "at": at, "indirect": not direct_only, "first": limit}
    with Remote(url, api_key) as remote:
        ends = {
            "source": remote.find_field(*source, from_namespace),
            "target": remote.find_field(*target, to_namespace),
        }
        answer = remote.graphql(_QUERY + answers.EDGE, ends | reach | {"guess": guess})["fieldPathSearch"]
    rows = (
        (number, *answers.edge_cells(edge), *[edge["guessed"]] * guess)
        for number, path in enumerate(answer["paths"], 1)
        for edge in path["edges"]
    )
    none = f"No {'known ' * bool(answer['blindSpots'])}path leads from the first to the second."
    answers.show(output, answer["paths"], ("path", *answers.EDGE_COLUMNS, *["guessed"] * guess), rows, none)
    answers.warn_of_blind_spots(answer)
    if answer["hasMore"]:
        click.echo("There are more paths: raise --limit.", err=True)
