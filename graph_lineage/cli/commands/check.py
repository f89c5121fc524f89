"""`graph-lineage check`: what a change would break or expose, as a gate for a pull request."""

import re
from collections.abc import Iterator, Sequence

import click

from graph_lineage.cli.accepted import read_accepted
from graph_lineage.cli.check_report import as_markdown, as_text, verdict
from graph_lineage.cli.dbt_target import read_target
from graph_lineage.cli.files import EVENT_SUFFIXES, display_name, find_files, read_records
from graph_lineage.cli.imports import now
from graph_lineage.cli.options import option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.sql_files import read_sql, sql_options
from graph_lineage.cli.terminal import echo_json, printable
from graph_lineage.client import Json
from graph_lineage.client.check import check_change
from graph_lineage.importers.snapshot import Subject
from graph_lineage.importers.upload import plan_against
from graph_lineage.model.errors import BadInput, LineageError
from graph_lineage.openlineage.decoding import parse_json
from graph_lineage.settings import Settings

_FORMATS = click.Choice(["text", "json", "markdown"])


@click.command()
@option("--dbt", metavar="TARGET_DIR", help="The target folder of the changed dbt project.")
@option(
    "--sql", metavar="PATH", multiple=True, type=click.Path(), help="A changed SQL file or folder. May be repeated."
)
@option("--events", metavar="FILE", multiple=True, type=click.Path(), help="OpenLineage events. May be repeated.")
@option("--namespace", help="For --dbt and --sql: that of the tables, as given to the import.")
@option("--job-namespace", help="For --dbt: as given to import-dbt.")
@option("--grants/--no-grants", default=True, help="Whether dbt's grants config, or GRANT and REVOKE, count.")
@option("--role-prefix", default=Settings.role_prefix, help="For --dbt and --sql: the server's own.")
@sql_options
@option("--accepted", metavar="FILE", help="Exposures to let pass, as `audit --format json` prints them.")
@option("--strict", is_flag=True, help="Also exit 1 if the check has a blind spot, or could not apply a statement.")
@option(
    "--format", "output", type=_FORMATS, default="text", envvar="GRAPH_LINEAGE_CHECK_FORMAT", help="How to print it."
)
@server_options
def command(
    dbt: str | None, sql: tuple[str, ...], events: tuple[str, ...], namespace: str | None, job_namespace: str | None,
    grants: bool, role_prefix: str, accepted: str | None, strict: bool, output: str, url: str, api_key: str | None,
    **sql_flags: str | None,
) -> None:  # fmt: skip
    """Say what a change would break, affect and expose, and store nothing.

    Give the change with one of --dbt, --sql and --events. Exits 1 if it breaks something or opens an exposure.
    """
    if sum(map(bool, (dbt, sql, events))) != 1:
        raise click.UsageError("Give the change with one of --dbt, --sql and --events.")
    if not (events or namespace):
        raise click.UsageError("--dbt and --sql need the --namespace that the import was given.")
    allowed = read_accepted(accepted) if accepted else {}
    with Remote(url, api_key) as remote:
        notes: Sequence[str] = ()
        applied = True
        if namespace and (dbt or sql):
            prefix = role_prefix if grants else None
            snapshot = (
                read_target(dbt, namespace, job_namespace=job_namespace, role_prefix=prefix)
                if dbt
                else read_sql(sql, namespace, graph=remote, role_prefix=prefix, **sql_flags)
            )
            plan, notes, applied = plan_against(remote, snapshot, now()), snapshot.notes, snapshot.complete
            proposed = [(printable(Subject.of(event).name), event) for event in (*plan.endings, *plan.changes)]
        elif not (proposed := list(_from_files(events))):
            raise BadInput("found no events to check")
        try:
            report = check_change(remote, [event for _, event in proposed], allowed) | {"notes": list(notes)}
        except LineageError as error:
            raise _located(error, [place for place, _ in proposed]) from error
    report |= {"complete": report["complete"] and applied}
    if output == "json":
        echo_json(report)
        click.echo(verdict(report), err=True)
    else:
        click.echo("\n".join(as_markdown(report) if output == "markdown" else as_text(report)))
    if not report["passed"] or (strict and (report["blindSpots"] or not applied)):
        raise SystemExit(1)


def _from_files(paths: Sequence[str]) -> Iterator[tuple[str, Json]]:
    """Each event with its place. One that cannot be read ends the check, since a verdict on the rest would mislead."""
    for path in find_files(paths, EVENT_SUFFIXES):
        for line, body, problem in read_records(path):
            place = f"{display_name(path)}:{line}"
            try:
                if problem:
                    raise BadInput(problem)
                if not isinstance(event := parse_json(body), dict):
                    raise BadInput("an event must be a JSON object")
            except BadInput as error:
                raise BadInput(f"{place}: {error}") from error
            yield place, event


def _located(error: LineageError, places: Sequence[str]) -> LineageError:
    """The server names a bad event by its index."""
    return LineageError(re.sub(r"^events\[(\d+)]", lambda found: places[int(found[1])], str(error)))
