"""`graph-lineage why`: what changed upstream of a dataset, or a field, that is wrong."""

from collections.abc import Iterator

import click

from graph_lineage.cli import answers
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import format_option, namespace_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted, printable
from graph_lineage.cli.times import time
from graph_lineage.client import LARGEST_PAGE, Json
from graph_lineage.client.changes import search_causes

_COLUMNS = ("rank", "kind", "time", "namespace", "dataset", "field", "count", "depth", "owners", "path", "reason")


@click.command()
@click.argument("dataset")
@click.argument("field", required=False)
@namespace_option
@option("--since", type=time, default="7d", help="When it was last right: 2026-03-02, 2026-03-02T10:30Z, or 3d.")
@option("--until", type=time, help="End of the window, exclusive.")
@option("--limit", type=click.IntRange(1, LARGEST_PAGE), metavar="N", default=20, help="Most causes to show.")
@format_option()
@server_options
def command(
    dataset: str, field: str | None, namespace: str | None, since: str, until: str | None, limit: int, output: str,
    url: str, api_key: str | None,
) -> None:  # fmt: skip
    """List the changes upstream that can explain a wrong dataset or field, likeliest first."""
    with Remote(url, api_key) as remote:
        found = remote.find_dataset(dataset, namespace)._asdict()
        answer = search_causes(remote, found, field, {"start": since, "end": until}, limit)
    causes = list(enumerate(answer["causes"], 1))
    if output == "table" and causes:
        for line in (line for rank, cause in causes for line in _paragraph(rank, cause)):
            click.echo(printable(line))
    else:
        none = f"No {'known ' * (not answer['complete'])}change upstream bears on it in that time."
        answers.show(output, answer, _COLUMNS, (_row(rank, cause) for rank, cause in causes), none)
    _say_how_complete(answer)


def _path(cause: Json) -> str:
    return " -> ".join(".".join(step[it]["name"] for it in ("dataset", "field") if step[it]) for step in cause["path"])


def _paragraph(rank: int, cause: Json) -> Iterator[str]:
    change = cause["change"]
    yield f"{rank}. {change['kind']} at {change['time'][:19]}Z"
    yield f"   {cause['reason']}"
    yield f"   path:   {_path(cause)}"
    yield f"   owners: {', '.join(cause['owners']) or 'none known'}"


def _row(rank: int, cause: Json) -> tuple[object, ...]:
    change, dataset = cause["change"], cause["change"]["dataset"]
    place = dataset["namespace"], dataset["name"], change["field"] and change["field"]["name"]
    what = change["kind"], change["time"], *place, change["count"]
    return rank, *what, cause["depth"], cause["owners"], _path(cause), cause["reason"]


def _say_how_complete(answer: Json) -> None:
    answers.warn_of_blind_spots(answer)
    if cut := answer["truncated"]:
        click.echo(f"The search was cut at the server's {cut.lower()}: name a field, or a shorter window.", err=True)
    if answer["hasMore"]:
        shown = len(answer["causes"])
        click.echo(f"These are {shown:,} of {counted(answer['totalCount'], 'change')}: raise --limit.", err=True)
    if answer["complete"]:
        click.echo("The search was complete: no lineage is known to be missing upstream.", err=True)
