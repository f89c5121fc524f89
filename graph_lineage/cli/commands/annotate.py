"""`graph-lineage annotate`: people's own tags and properties."""

import click

from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import namespace_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import echo_json

_MUTATION = """
mutation Annotate($field: FieldRef!, $add: [String!], $remove: [String!], $properties: JSON) {
  annotateField(field: $field, addTags: $add, removeTags: $remove, properties: $properties) {
    name dataset { namespace name } tags { key value source } properties
  }
}
"""


@click.command()
@click.argument("dataset")
@click.argument("field")
@namespace_option
@option("--tag", "add", multiple=True, metavar="TAG", help="A tag to put on it. May be repeated, like the next three.")
@option("--untag", "remove", multiple=True, metavar="TAG", help="A tag to take off.")
@option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A property to set.")
@option("--unset", multiple=True, metavar="NAME", help="A property to remove.")
@server_options
def command(
    dataset: str, field: str, namespace: str | None, add: tuple[str, ...], remove: tuple[str, ...],
    settings: tuple[str, ...], unset: tuple[str, ...], url: str, api_key: str | None,
) -> None:  # fmt: skip
    """Put your own tags and properties on a field, and print all that it then has."""
    if not all("=" in setting for setting in settings):
        raise click.UsageError("--set takes NAME=VALUE")
    properties = dict.fromkeys(unset) | dict(setting.split("=", 1) for setting in settings)
    with Remote(url, api_key) as remote:
        changes = {"add": add, "remove": remove, "properties": properties}
        answer = remote.graphql(_MUTATION, {"field": remote.find_field(dataset, field, namespace), **changes})
    echo_json(answer["annotateField"])
