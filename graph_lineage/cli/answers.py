"""Prints the answers of the query commands: as a table, JSON or CSV."""

import sys
from collections.abc import Iterable, Sequence

import click

from graph_lineage.api.export.tables import Row, as_csv, as_table
from graph_lineage.cli.terminal import counted, echo_json, printable
from graph_lineage.client import Json

EDGE_COLUMNS = ("source", "target", "job", "how")
FIELD = "fragment Named on Field { name dataset { namespace name } }"
EDGE = f"""
fragment Edge on FieldEdge {{
  source {{ ...Named }} target {{ ...Named }} job {{ namespace name }}
  direct masking transformations {{ type subtype description masking }}
}}
{FIELD}"""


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
