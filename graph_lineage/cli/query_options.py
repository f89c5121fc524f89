"""The flags that the query commands share, and their values as GraphQL takes them."""

from collections.abc import Callable

import click

from graph_lineage.cli.options import Command, option
from graph_lineage.cli.remote import Remote
from graph_lineage.cli.times import time
from graph_lineage.client import Json

guess_option = option(
    "--guess", is_flag=True, help="Also cross writes without column lineage, to the fields of the same name."
)
namespace_option = option("--namespace", help="The dataset's namespace. Needed only if several hold that name.")
at_option = option("--at", type=time, help="As it was then: 2026-03-02, 2026-03-02T10:30Z, or 7d for a week ago.")
direct_only_option = option("--direct-only", is_flag=True, help="Leave out join, filter, group and sort keys.")
depth_option = option("--depth", type=click.IntRange(0, 2**31 - 1), metavar="N", help="Most hops.  [default: all]")


def format_option(*more: str) -> Callable[[Command], Command]:
    forms = click.Choice(["table", "json", "csv", *more])
    return option("--format", "output", type=forms, default="table", help="How to print the answer.")


def window_options(command: Command) -> Command:
    command = option("--until", type=time, help="End of a window, exclusive.")(command)
    return option("--since", type=time, help="Start of a window: 2026-03-02, 2026-03-02T10:30Z, or 7d.")(command)


def window_input(since: str | None, until: str | None, at: str | None = None) -> Json | None:
    if at and (since or until):
        raise click.UsageError("give either an instant or a window, not both")
    return {"start": since, "end": until} if since or until else None


def dataset_ref(remote: Remote, dataset: str | None, namespace: str | None) -> Json | None:
    if dataset is None and namespace is not None:
        raise click.UsageError("--namespace goes with a dataset")
    return None if dataset is None else remote.find_dataset(dataset, namespace)._asdict()
