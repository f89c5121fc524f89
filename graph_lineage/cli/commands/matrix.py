"""`graph-lineage matrix`: every role against every field."""

import click

from graph_lineage.cli import answers
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import at_option, format_option
from graph_lineage.cli.remote import Remote, server_options


@click.command()
@click.argument("dataset", required=False)
@option("--namespace", help="The dataset's namespace or, with no dataset, the namespace to show whole.")
@at_option
@format_option()
@server_options
def command(
    dataset: str | None, namespace: str | None, at: str | None, output: str, url: str, api_key: str | None
) -> None:
    """Show what each role can read of each field of a dataset, or of a namespace."""
    if not (dataset or namespace):
        raise click.UsageError("name a DATASET, or a whole namespace with --namespace")
    with Remote(url, api_key) as remote:
        if dataset:
            namespace, dataset = remote.find_dataset(dataset, namespace)
        question = {"namespace": namespace, "dataset": dataset, "at": at, "format": output}
        answers.write(remote.stream("/api/v1/export/matrix", question))
