"""`graph-lineage lineage`: where a field comes from, and where it goes."""

import click

from graph_lineage.cli import answers, tree
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import (
    direct_only_option,
    guess_option,
    namespace_option,
)
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import echo_json, printable
from graph_lineage.cli.times import time
from graph_lineage.client.lineage import field_lineage

_CUTS = {
    "DEPTH": "Fields marked ... go further: raise --depth.",
    "LIMIT": "The answer is cut short: raise --limit, or narrow it with --depth or --direct-only.",
    "TIMEOUT": "The answer is cut short because time ran out: narrow it with --depth or --direct-only.",
}
_COUNT = 2**31 - 1


@click.command()
@click.argument("dataset")
@click.argument("field")
@namespace_option
@option(
    "--direction",
    type=click.Choice(["backward", "forward", "both"], case_sensitive=False),
    default="backward",
    help="To the field's sources, to what is made from it, or both.",
)
@option("--depth", type=click.IntRange(0, _COUNT), metavar="N", help="Most hops to follow.  [default: all]")
@option("--since", type=time, help="Start of a window: 2026-03-02, 2026-03-02T10:30Z, or 7d for a week ago.")
@option("--until", type=time, help="End of a window, exclusive.")
@option("--at", type=time, help="The lineage that was current at this time.")
@direct_only_option
@option("--causal", is_flag=True, help="Keep only paths whose runs happened in an order that data could follow.")
@guess_option
@option("--limit", type=click.IntRange(1, _COUNT), metavar="N", default=5000, help="Most fields to show.")
@option("--format", "output", type=click.Choice(["tree", "json"]), default="tree", help="How to print the answer.")
@server_options
def command(
    dataset: str, field: str, namespace: str | None, direction: str, depth: int | None, since: str | None,
    until: str | None, at: str | None, direct_only: bool, causal: bool, guess: bool, limit: int, output: str,
    url: str, api_key: str | None,
) -> None:  # fmt: skip
    """Show where a field comes from, or where it goes.

    Without a time, the current lineage. In the tree, (*) marks a field whose lineage is drawn at another place.
    """
    if at and (since or until):
        raise click.UsageError("give either --at, or a window with --since and --until")
    with Remote(url, api_key) as remote:
        variables = {
            "field": remote.find_field(dataset, field, namespace),
            "direction": direction.upper(),
            "depth": depth,
            "window": {"start": since, "end": until} if since or until else None,
            "at": at,
            "indirect": not direct_only,
            "causal": causal,
            "limit": limit,
            "guess": guess,
        }
        answer = field_lineage(remote, variables)
    if output == "json":
        echo_json(answer)
        return
    for line in tree.draw(answer, direction.upper()):
        click.echo(line)
    for notice in answer["notices"]:
        # TRUNCATED and BLIND_SPOT are said in other words below. `Remote` has already printed STALE.
        if notice["code"] not in ("TRUNCATED", "BLIND_SPOT", "STALE"):
            click.echo(printable(notice["message"]), err=True)
    answers.warn_of_blind_spots(answer)
    if not guess and any(spot["kind"] in ("NO_COLUMN_LINEAGE", "SQL_NOT_READ") for spot in answer["blindSpots"]):
        click.echo("--guess crosses a write without column lineage, to the fields of the same name.", err=True)
    if answer["truncated"]:
        click.echo(_CUTS[answer["truncated"]], err=True)
