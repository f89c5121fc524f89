"""What the governance commands share: their flags, and the way they print rows."""

import sys
from collections.abc import Callable, Iterable, Sequence

import click

from graph_lineage.api.export.tables import Row, as_csv, as_table
from graph_lineage.cli.options import Command, option
from graph_lineage.cli.remote import Remote
from graph_lineage.cli.terminal import counted, echo_json, printable
from graph_lineage.cli.times import time
from graph_lineage.client import Json

EDGE_COLUMNS = ("source", "target", "job", "how")
FIELD = "fragment Named on Field { name dataset { namespace name } }"
EDGE = f"""
fragment Edge on FieldEdge {{
  source {{ ...Named }} target {{ ...Named }} job {{ namespace name }}
  direct masking transformations {{ type subtype description masking }}
}}
{FIELD}"""

guess_option = option(
    "--guess", is_flag=True, help="Also cross writes without column lineage, to the fields of the same name."
)
namespace_option = option("--namespace", help="The dataset's namespace. Needed only if several hold that name.")
at_option = option("--at", type=time, help="As it was then: 2026-03-02, 2026-03-02T10:30Z, or 7d for a week ago.")
direct_only_option = option("--direct-only", is_flag=True, help="Leave out join, filter, group and sort keys.")
depth_option = option("--depth", type=click.IntRange(0, 2**31 - 1), metavar="N", help="Most hops.  [default: all]")


def format_option(*more: str) -> Callable[[Command], Command]:
    forms = click.Choice(["table", "json", "csv", *more])
    return option("--format", "output", type=forms, default="table", help="How to print the answer.")


def window_options(command: Command) -> Command:
    command = option("--until", type=time, help="End of a window, exclusive.")(command)
    return option("--since", type=time, help="Start of a window: 2026-03-02, 2026-03-02T10:30Z, or 7d.")(command)


def window(since: str | None, until: str | None, at: str | None = None) -> Json | None:
    if at and (since or until):
        raise click.UsageError("give either an instant or a window, not both")
    return {"start": since, "end": until} if since or until else None


def dataset_ref(remote: Remote, dataset: str | None, namespace: str | None) -> Json | None:
    if dataset is None and namespace is not None:
        raise click.UsageError("--namespace goes with a dataset")
    return None if dataset is None else remote.find_dataset(dataset, namespace)._asdict()


def label(field: Json) -> str:
    return f"{field['dataset']['name']}.{field['name']}"


def edge_cells(edge: Json) -> Row:
    """Under `EDGE_COLUMNS`."""
    steps = (
        " ".join(filter(None, (step["subtype"] or step["type"], step["masking"] and "masking", step["description"])))
        for step in edge["transformations"]
    )
    return label(edge["source"]), label(edge["target"]), edge["job"] and edge["job"]["name"], [*dict.fromkeys(steps)]


def show(output: str, whole: object, header: Sequence[str], rows: Iterable[Row], if_empty: str) -> None:
    """`whole` is printed as JSON, and `rows` in the other formats."""
    if output == "json":
        echo_json(whole)
    elif output == "csv":
        write(line.encode() for line in as_csv(header, rows))
    elif listed := list(rows):
        click.echo("".join(as_table(header, listed)), nl=False)
    else:
        click.echo(if_empty)


def warn_of_blind_spots(answer: Json) -> None:
    """On standard error, so that it reaches people whose standard output goes to a file."""
    if spots := answer["blindSpots"]:
        click.echo(f"The answer may be incomplete. It has {counted(len(spots), 'blind spot')}:", err=True)
        for spot in spots:
            click.echo(printable(f"  {spot['kind']}: {spot['message']}"), err=True)


def write(chunks: Iterable[bytes]) -> None:
    """As bytes, so that neither the console's encoding nor its line ends change a file."""
    sys.stdout.buffer.writelines(chunks)
    sys.stdout.buffer.flush()
