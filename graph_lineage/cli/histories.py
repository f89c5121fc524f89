"""What `wrangler` and `import-cdap` share: printing columns' histories, and sending them."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import click

from graph_lineage.cli.files import display_name, read_text
from graph_lineage.cli.options import Command, option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted, printable
from graph_lineage.cli.times import time
from graph_lineage.importers.wrangler.events import run_event
from graph_lineage.importers.wrangler.history import History, Source
from graph_lineage.importers.wrangler.labels import CustomLabels, read_declarations
from graph_lineage.importers.wrangler.plan import Plan
from graph_lineage.importers.wrangler.recipes import located
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import JobName
from graph_lineage.model.operations import INDIRECT_SUBTYPES, Kind, Operation, OperationSet, Port

_WIDEST_MARGIN = 90


def history_options(command: Command) -> Command:
    for decorate in (
        server_options,
        option("--run-time", type=time, help="When the run that is sent took place.  [default: now]"),
        option("--namespace", default="default", help="Namespace of the job and its datasets."),
        option("--labels", "labels_file", metavar="FILE", help="Labels that say what custom directives do."),
        option("--format", "output_format", type=click.Choice(["tree", "json"]), default="tree", help="How to print."),
    ):
        command = decorate(command)
    return command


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


def as_json(columns: Mapping[str, History], *, with_datasets: bool) -> dict[str, Any]:
    def sources(found: tuple[Source, ...]) -> list[Any]:
        return [{"dataset": it.dataset.name, "field": it.column} if with_datasets else it.column for it in found]

    return {
        name: {
            "sources": sources(history.sources),
            "steps": [
                {
                    "stage": touch.step.stage,
                    "line": touch.step.line or None,
                    "directive": touch.step.action,
                    "text": touch.step.description,
                    "inputs": touch.inputs,
                    "outputs": touch.outputs,
                    "approximate": touch.approximate,
                }
                for touch in history.touches
            ],
            "indirectSources": sources(history.indirect_sources),
            "approximate": history.approximate,
        }
        for name, history in columns.items()
    }


class Tree:
    """A column's history, newest step first. It branches where a step has several inputs."""

    def __init__(self, operations: OperationSet, *, with_datasets: bool, with_stages: bool) -> None:
        self._operations, self._with_datasets, self._with_stages = operations, with_datasets, with_stages

    def echo(self, columns: Mapping[str, History]) -> None:
        for name, history in columns.items():
            sources = ", ".join(map(self._source, history.sources)) or "no input"
            heading = click.style(printable(name), bold=True) + printable(f" <- {sources}")
            click.echo(heading + (" (approximate)" if history.approximate else ""))
            for line in self._lines(history.ports):
                click.echo(printable(line))
        if indirect := dict.fromkeys(source for history in columns.values() for source in history.indirect_sources):
            click.echo(printable(f"Rows depend on {', '.join(map(self._source, indirect))}"))

    def _lines(self, ports: tuple[Port, ...]) -> Iterator[str]:
        shown: set[str] = set()
        waiting = _branches(ports, "  ")
        while waiting:
            port, lead, margin = waiting.pop()
            operation = self._operations[port.origin]
            if operation.kind is Kind.READ:
                yield f"{lead}input {self._source(Source(operation.dataset, port.name))}"
                continue
            if lead != margin:
                yield lead + port.name
            again = operation.name in shown
            shown.add(operation.name)
            yield margin + self._step(operation) + (" (as above)" if again and operation.inputs else "")
            if not again and operation.subtype not in INDIRECT_SUBTYPES:
                waiting += _branches(operation.inputs, margin)

    def _step(self, operation: Operation) -> str:
        stage = operation.stage if self._with_stages else ""
        place = ", ".join(filter(None, (stage, f"line {operation.line}" if operation.line else "")))
        text = " ".join(operation.description.splitlines())
        return (f"{place}: {text}" if place else text) + (" (approximate)" if operation.approximate else "")

    def _source(self, source: Source) -> str:
        return f"{source.dataset.name}.{source.column}" if self._with_datasets else source.column


def _branches(ports: tuple[Port, ...], margin: str) -> list[tuple[Port, str, str]]:
    """Each port with what precedes its first line and its later ones, the last port first."""
    if len(ports) <= 1:
        return [(port, margin, margin) for port in ports]
    margin = margin[:_WIDEST_MARGIN]
    last, *others = reversed(ports)
    return [(last, margin + "└─ ", margin + "   "), *((port, margin + "├─ ", margin + "│  ") for port in others)]
