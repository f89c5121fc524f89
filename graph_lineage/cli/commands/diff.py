"""`graph-lineage diff`: how a field's lineage has changed."""

import click

from graph_lineage.api.export.tables import Row
from graph_lineage.cli import answers
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import (
    depth_option,
    direct_only_option,
    format_option,
    namespace_option,
)
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.times import time
from graph_lineage.client import Json

_QUERY = """
query Diff($field: FieldRef!, $direction: Direction!, $depth: Int, $before: When!, $after: When, $indirect: Boolean!) {
  lineageDiff(
    field: $field, direction: $direction, depth: $depth, before: $before, after: $after, indirect: $indirect
  ) {
    added { ...Edge } removed { ...Edge } changed { ...Edge } changedFrom { ...Edge }
    truncated
    complete blindSpots { kind dataset { namespace name } field { name } job { namespace name } message }
  }
}
"""
_TOO_LARGE = "The lineage is too large to compare whole: narrow it with --depth or --direct-only."
_CUTS = {
    "DEPTH": "The lineage goes on past --depth, and was not compared there.",
    "LIMIT": _TOO_LARGE,
    "TIMEOUT": _TOO_LARGE,
}


def when(given: str) -> Json:
    """An instant, or a window written START..END with either side left open."""
    start, dots, end = given.partition("..")
    if not dots:
        return {"at": time(given)}
    return {"window": {"start": time(start) if start else None, "end": time(end) if end else None}}


@click.command()
@click.argument("dataset")
@click.argument("field")
@namespace_option
@option("--before", type=when, required=True, help="An instant like 2026-03-02 or 7d, or a window like 14d..7d.")
@option("--after", type=when, help="The instant or window to compare it with.  [default: now]")
@option(
    "--direction",
    type=click.Choice(["backward", "forward", "both"], case_sensitive=False),
    default="backward",
    help="Which side of the field to compare.",
)
@depth_option
@direct_only_option
@format_option()
@server_options
def command(
    dataset: str, field: str, namespace: str | None, before: Json, after: Json | None, direction: str,
    depth: int | None, direct_only: bool, output: str, url: str, api_key: str | None,
) -> None:  # fmt: skip
    """Show the edges that a field's lineage gained, lost or changed between two times."""
    reach = {"direction": direction.upper(), "depth": depth, "indirect": not direct_only}
    with Remote(url, api_key) as remote:
        variables = {"field": remote.find_field(dataset, field, namespace), "before": before, "after": after, **reach}
        diff = remote.graphql(_QUERY + answers.EDGE, variables)["lineageDiff"]
    rows: list[Row] = [(key, *answers.edge_cells(edge), None) for key in ("added", "removed") for edge in diff[key]]
    for became, was in zip(diff["changed"], diff["changedFrom"], strict=True):
        rows.append(("changed", *answers.edge_cells(became), answers.edge_cells(was)[-1]))
    nothing = "No difference in the part that was compared." if diff["truncated"] else "No difference."
    answers.show(output, diff, ("change", *answers.EDGE_COLUMNS, "was"), rows, nothing)
    if output != "json":
        answers.warn_of_blind_spots(diff)
    if diff["truncated"]:
        click.echo(_CUTS[diff["truncated"]], err=True)
