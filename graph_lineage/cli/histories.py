"""What `wrangler` and `import-cdap` share: printing columns' histories, and sending them."""

from collections.abc import Mapping
from datetime import UTC, datetime

import click

from graph_lineage.cli.files import display_name, read_text
from graph_lineage.cli.options import Command, option, with_options
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted, printable
from graph_lineage.cli.times import time
from graph_lineage.importers.wrangler.events import run_event
from graph_lineage.importers.wrangler.history import History
from graph_lineage.importers.wrangler.labels import CustomLabels, read_declarations
from graph_lineage.importers.wrangler.plan import Plan
from graph_lineage.importers.wrangler.recipes import located
from graph_lineage.importers.wrangler.report import Tree
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import JobName
from graph_lineage.model.operations import OperationSet


def history_options(command: Command) -> Command:
    return with_options(
        command,
        option("--format", "output_format", type=click.Choice(["tree", "json"]), default="tree", help="How to print."),
        option("--labels", "labels_file", metavar="FILE", help="Labels that say what custom directives do."),
        option("--namespace", default="default", help="Namespace of the job and its datasets."),
        option("--run-time", type=time, help="When the run that is sent took place.  [default: now]"),
        server_options,
    )


def read_labels(path: str | None) -> CustomLabels:
    if path is None:
        return {}
    text = read_text(path)
    with located(display_name(path)):
        return read_declarations(text)


def send(operations: OperationSet, job: JobName, run_time: str | None, url: str, api_key: str | None) -> None:
    with Remote(url, api_key) as remote:
        delivery = remote.send_events([run_event(operations, job, run_time or datetime.now(UTC).isoformat())])
    if delivery.rejected:
        raise BadInput(f"the server refused the lineage: {delivery.rejected[0].reason}")
    sent = counted(len(list(operations)), "operation")
    click.echo(f"Sent {sent} to {remote.url} as job {printable(job.name)}", err=True)


def echo_notes(plan: Plan) -> None:
    for stage, line, message in plan.notes:
        click.echo(printable(f"Note: {stage}{f', line {line}' if line else ''}: {message}"), err=True)


def echo_tree(tree: Tree, columns: Mapping[str, History]) -> None:
    for name, history in columns.items():
        heading = click.style(printable(name), bold=True) + printable(
            f" <- {tree.sources(history.sources) or 'no input'}"
        )
        click.echo(heading + (" (approximate)" if history.approximate else ""))
        for line in tree.lines(history.ports):
            click.echo(printable(line))
    if indirect := dict.fromkeys(source for history in columns.values() for source in history.indirect_sources):
        click.echo(printable(f"Rows depend on {tree.sources(indirect)}"))
