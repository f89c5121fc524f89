"""`graph-lineage import-grants`: who may read what, from an exported table of grants."""

from collections.abc import Iterator

import click

from graph_lineage.cli.files import display_name, read_text
from graph_lineage.cli.imports import deliver, import_options, with_progress
from graph_lineage.cli.options import option
from graph_lineage.cli.remote import Remote
from graph_lineage.cli.terminal import counted, printable
from graph_lineage.importers.grants.events import known_datasets, snapshot_of
from graph_lineage.importers.grants.grants import BadRow, Grants
from graph_lineage.importers.grants.table import read_rows
from graph_lineage.model.errors import BadInput
from graph_lineage.settings import Settings

_MOST_SHOWN = 20
_LONGEST_PROBLEM = 300


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@option("--namespace", required=True, help="The namespace of the tables, such as snowflake://org-account.")
@option("--database", help="The database of tables that the file names without one.")
@option("--schema", help="The schema of tables that the file names without one.")
@option("--name", help="Keeps this list apart from others for the same namespace, which it would otherwise replace.")
@option("--role-prefix", default=Settings.role_prefix, help="The server's --role-prefix.")
@import_options
def command(
    files: tuple[str, ...],
    namespace: str,
    database: str | None,
    schema: str | None,
    name: str | None,
    role_prefix: str,
    output: str | None,
    resend: bool,
    url: str,
    api_key: str | None,
) -> None:
    """Import a table of role, dataset, column and privilege, such as an export of information_schema.table_privileges
    or of Snowflake's GRANTS_TO_ROLES.

    The files are the whole list: what the last import granted and they leave out is revoked. So if any row is bad,
    it is named by its line and nothing is sent.
    """
    grants = Grants(namespace, database or "", schema or "")
    if problems := [problem for file in files for problem in _read(file, grants)]:
        for problem in problems[:_MOST_SHOWN]:
            click.echo(problem, err=True)
        shown = f" (the first {_MOST_SHOWN} are shown)" if len(problems) > _MOST_SHOWN else ""
        raise BadInput(
            f"{counted(len(problems), 'bad row')}{shown}. Nothing was sent: a partial list would revoke grants"
        )
    if not grants.direct:
        raise BadInput("no row is about a table or a view. Nothing was sent: an empty list would revoke every grant")
    known = None
    if not output:
        with Remote(url, api_key) as remote:
            known = known_datasets(remote, namespace)
    snapshot = snapshot_of(grants, role_prefix, name, known)
    found = f"the grants of {counted(len(grants.roles), 'role')} on {counted(len(snapshot.events), 'dataset')}"
    deliver(snapshot, found, output, resend, url, api_key)


def _read(file: str, grants: Grants) -> Iterator[str]:
    """Yields a message for each bad row."""
    text = read_text(file)
    try:
        for row in with_progress(read_rows(text), "rows"):
            try:
                grants.add(row)
            except BadRow as error:
                yield f"{display_name(file)}, line {row.line}: {printable(str(error)[:_LONGEST_PROBLEM])}"
    except BadInput as error:
        raise BadInput(f"{display_name(file)}: {error}") from error
