from pathlib import Path

import click

from graph_lineage.cli.files import display_name, read_text
from graph_lineage.cli.histories import echo_notes, echo_tree, history_options, read_labels, send
from graph_lineage.cli.options import option
from graph_lineage.cli.terminal import echo_json, printable
from graph_lineage.importers.wrangler.export import read_export
from graph_lineage.importers.wrangler.history import histories
from graph_lineage.importers.wrangler.pipelines import plan_pipeline
from graph_lineage.importers.wrangler.recipes import located
from graph_lineage.importers.wrangler.report import Tree, as_json
from graph_lineage.model.names import JobName


def _macros(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in text for text in given):
        raise click.BadParameter("write it as KEY=VALUE")
    return {key: value for key, _, value in (text.partition("=") for text in given)}


@click.command("import-cdap")
@click.argument("path", metavar="PIPELINE.json")
@option("--macro", "macros", multiple=True, callback=_macros, metavar="KEY=VALUE", help="Fills in ${KEY}. Repeatable.")
@option("--job", help="Name of the job that is sent.  [default: <pipeline>.DataPipelineWorkflow]")
@option("--dry-run", is_flag=True, help="Print the lineage, and send nothing.")
@history_options
def command(
    path: str,
    macros: dict[str, str],
    job: str | None,
    dry_run: bool,
    output_format: str,
    labels_file: str | None,
    namespace: str,
    run_time: str | None,
    url: str,
    api_key: str | None,
) -> None:
    """Send the lineage of an exported CDAP pipeline to a server.

    Prints each written column's history, and the stages that could only be approximated.
    """
    text, labels = read_text(path), read_labels(labels_file)
    with located(display_name(path)):
        pipeline = read_export(text, macros)
        plan = plan_pipeline(pipeline, namespace, labels)
        operations = plan.operations()
        written = histories(plan, operations)
    program = "DataStreamsSparkStreaming" if pipeline.streaming else "DataPipelineWorkflow"
    job = job or f"{pipeline.name or Path(path).name.partition('.')[0]}.{program}"
    approximate = plan.approximate_stages()
    if output_format == "json":
        datasets = {dataset.name: as_json(columns, with_datasets=True) for dataset, columns in written.items()}
        notes = [{"stage": stage, "line": line or None, "message": message} for stage, line, message in plan.notes]
        echo_json({"job": job, "datasets": datasets, "approximateStages": approximate, "notes": notes})
    else:
        for dataset, columns in written.items():
            click.echo(printable(f"== {dataset.name} =="))
            echo_tree(Tree(operations, with_datasets=True, with_stages=True), columns)
            click.echo()
        echo_notes(plan)
        click.echo(
            printable(f"Approximated stages: {', '.join(approximate)}" if approximate else "Every stage is exact.")
        )
    if not dry_run:
        send(operations, JobName(namespace, job), run_time, url, api_key)
