"""What `join` and `separate` share."""

from typing import Any

import click

from graph_lineage.cli.options import Command, option
from graph_lineage.cli.query_options import namespace_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import echo_json

_MUTATION = """
mutation Decide($one: DatasetRef!, $other: DatasetRef!) {
  decided: %s(one: $one, other: $other) { namespace name aliases { namespace name } }
}
"""


def pair_options(command: Command) -> Command:
    command = option("--other-namespace", help="The namespace of OTHER, if several hold that name.")(command)
    command = namespace_option(server_options(command))
    return click.argument("dataset")(click.argument("other")(command))


def decide(mutation: str, *, url: str, api_key: str | None, **names: Any) -> None:
    with Remote(url, api_key) as remote:
        one = remote.find_dataset(names["dataset"], names["namespace"])
        other = remote.find_dataset(names["other"], names["other_namespace"])
        answer = remote.graphql(_MUTATION % mutation, {"one": one._asdict(), "other": other._asdict()})
    echo_json(answer["decided"])
