"""`graph-lineage who-sees`: the roles that can read a field."""

import click

from graph_lineage.api.export.tables import as_table
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import namespace_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import echo_json, printable
from graph_lineage.cli.times import time
from graph_lineage.client.visibility import field_access


@click.command()
@click.argument("dataset")
@click.argument("field")
@namespace_option
@option("--at", type=time, help="Who could see it then: 2026-03-02, 2026-03-02T10:30Z, or 7d for a week ago.")
@option("--format", "output", type=click.Choice(["table", "json"]), default="table", help="How to print the answer.")
@server_options
def command(
    dataset: str, field: str, namespace: str | None, at: str | None, output: str, url: str, api_key: str | None
) -> None:
    """List the roles that can read a field: whole, in part or masked."""
    with Remote(url, api_key) as remote:
        found = field_access(remote, remote.find_field(dataset, field, namespace), at)
    name = printable(f"{found['dataset']['name']}.{found['name']}")
    if output == "json":
        echo_json(found)
    elif not found["governed"]:
        click.echo(f"Unknown: no role tags say who can read {name}.")
    elif not found["access"]:
        click.echo(f"No role can read {name}.")
    else:
        rows = [(it["role"], it["visibility"], "some" if it["rowFiltered"] else "all") for it in found["access"]]
        click.echo("".join(as_table(("role", "visibility", "rows"), sorted(rows))), nl=False)
