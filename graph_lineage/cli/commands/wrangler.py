import csv
from pathlib import Path

import click

from graph_lineage.cli.files import STDIN, read_text
from graph_lineage.cli.histories import echo_notes, echo_tree, history_options, read_labels, send
from graph_lineage.cli.options import option
from graph_lineage.cli.terminal import echo_json
from graph_lineage.importers.wrangler.history import histories
from graph_lineage.importers.wrangler.recipes import plan_recipes
from graph_lineage.importers.wrangler.report import Tree, as_json
from graph_lineage.model.names import DatasetName, JobName


def _columns(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    if not (names := [name.strip() for row in rows for name in row if name.strip()]):
        raise click.BadParameter("name at least one column")
    return names


@click.command("wrangler")
@click.argument("recipes", metavar="RECIPE...", nargs=-1, required=True)
@option("--output-columns", required=True, callback=_columns, metavar="A,B", help="The final columns.")
@option("--input-columns", callback=_columns, metavar="X,Y", help="The first columns in order, where known.")
@option("--input-dataset", help="Dataset that is read. With --output-dataset, sends the lineage to a server.")
@option("--output-dataset", help="Dataset that is written.")
@option("--job", help="Name of the job that is sent.  [default: the first recipe's file name]")
@history_options
def command(
    recipes: tuple[str, ...],
    output_columns: list[str],
    input_columns: list[str] | None,
    input_dataset: str | None,
    output_dataset: str | None,
    job: str | None,
    output_format: str,
    labels_file: str | None,
    namespace: str,
    run_time: str | None,
    url: str,
    api_key: str | None,
) -> None:
    """Show where each column of a Wrangler recipe comes from.

    RECIPE is a file, or - for standard input. Several recipes run one after the other.
    """
    if bool(input_dataset) != bool(output_dataset):
        raise click.UsageError("to send the lineage, give both --input-dataset and --output-dataset")
    stages = _stages(recipes)
    source, destination = (
        DatasetName(namespace, name) for name in (input_dataset or "input", output_dataset or "output")
    )
    labels = read_labels(labels_file)
    plan = plan_recipes(stages, output_columns, input_columns, labels, source=source, destination=destination)
    operations = plan.operations()
    columns = histories(plan, operations)[destination]
    if output_format == "json":
        echo_json(as_json(columns, with_datasets=False))
    else:
        echo_tree(Tree(operations, with_datasets=False, with_stages=len(stages) > 1), columns)
    echo_notes(plan)
    if output_dataset:
        send(operations, JobName(namespace, job or next(iter(stages))), run_time, url, api_key)


def _stages(paths: tuple[str, ...]) -> dict[str, str]:
    stages: dict[str, str] = {}
    for position, path in enumerate(paths, 1):
        name = "recipe" if path == STDIN else Path(path.removesuffix(".gz")).stem
        stages[f"{name} ({position})" if name in stages else name] = read_text(path)
    return stages
