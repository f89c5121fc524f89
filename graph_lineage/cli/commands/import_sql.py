"""`graph-lineage import-sql`: tables, views and column lineage from folders of DDL and scripts."""

import click

from graph_lineage.cli.imports import deliver, import_options
from graph_lineage.cli.options import option
from graph_lineage.cli.sql_files import read_sql, sql_options
from graph_lineage.cli.terminal import counted, printable
from graph_lineage.model.errors import BadInput


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@option("--namespace", required=True, help="The namespace of the tables, such as postgres://db:5432.")
@sql_options
@import_options
def command(
    paths: tuple[str, ...],
    namespace: str,
    output: str | None,
    resend: bool,
    url: str,
    api_key: str | None,
    **options: str | None,
) -> None:
    """Import the tables, views and scripts of SQL files, or of the folders that hold them.

    No database is needed. A statement that cannot be read is named by its file and line, and becomes a blind spot.
    """
    snapshot = read_sql(paths, namespace, graph=None, **options)
    datasets = sum("datasetType" in event.get("dataset", {}).get("facets", {}) for event in snapshot.events)
    jobs = sum("outputs" in event for event in snapshot.events)
    if not datasets and not jobs:
        for note in snapshot.notes:
            click.echo(printable(note), err=True)
        raise BadInput(
            "the SQL creates and writes no table. Nothing was sent, as that would end all of the last import"
        )
    deliver(snapshot, f"{counted(datasets, 'dataset')} and {counted(jobs, 'job')}", output, resend, url, api_key)
