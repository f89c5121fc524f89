"""`graph-lineage tagged`: everything that a tag flows into."""

import click

from graph_lineage.cli import answers
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import at_option, format_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.client import LARGEST_PAGE

_QUERY = """
query Tagged($key: String!, $value: String, $inherited: Boolean!, $at: DateTime, $first: Int!, $after: String) {
  page: taggedFields(key: $key, value: $value, inherited: $inherited, at: $at, first: $first, after: $after) {
    items { ...Named tags(inherited: $inherited, at: $at) { key value source inheritedFrom { ...Named } } }
    next
  }
}
"""


@click.command()
@click.argument("key")
@click.argument("value", required=False)
@option("--own-only", is_flag=True, help="Leave out the fields that only inherit the tag.")
@at_option
@format_option()
@server_options
def command(
    key: str, value: str | None, own_only: bool, at: str | None, output: str, url: str, api_key: str | None
) -> None:
    """List the fields that carry a tag or inherit it, and where each got it from."""
    variables = {"key": key, "value": value, "inherited": not own_only, "at": at, "first": LARGEST_PAGE}
    with Remote(url, api_key) as remote:
        fields = [field for page in remote.pages(_QUERY + answers.FIELD, variables) for field in page["items"]]
    rows = []
    for field in fields:
        tags = field["tags"] = [it for it in field["tags"] if it["key"] == key and value in (None, it["value"] or "")]
        origins = dict.fromkeys(answers.label(it["inheritedFrom"]) if it["inheritedFrom"] else "itself" for it in tags)
        values = sorted({it["value"] for it in tags if it["value"]})
        rows.append((field["dataset"]["namespace"], field["dataset"]["name"], field["name"], values, [*origins]))
    answers.show(output, fields, ("namespace", "dataset", "field", "value", "from"), rows, "No field has that tag.")
