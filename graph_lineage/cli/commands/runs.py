"""`graph-lineage runs`: runs by dataset, role, subject, state and time."""

from itertools import islice

import click

from graph_lineage.cli import answers
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import dataset_ref, format_option, namespace_option, window_input, window_options
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.client import LARGEST_PAGE
from graph_lineage.model.catalog import RunState

_QUERY = """
query Runs(
  $dataset: DatasetRef, $role: String, $subject: String, $state: RunState, $window: Window, $first: Int!, $after: String
) {
  page: runs(
    dataset: $dataset, role: $role, subject: $subject, state: $state, window: $window, first: $first, after: $after
  ) {
    items {
      id job { namespace name } state startedAt endedAt subject roles error
      inputs { namespace name } outputs { namespace name } arrival { receivedAt sender late eventId }
    }
    next
  }
}
"""
_COLUMNS = ("started", "state", "job", "subject", "roles", "read", "wrote", "received_at", "sender", "late")


@click.command()
@click.argument("dataset", required=False)
@namespace_option
@option("--role", help="Only runs made with this role.")
@option("--subject", help="Only runs made for this user or service.")
@option("--state", type=click.Choice(RunState, case_sensitive=False), help="Only runs in this state.")
@window_options
@option("--limit", type=click.IntRange(1, 2**31 - 1), metavar="N", default=100, help="Most runs to show.")
@format_option()
@server_options
def command(
    dataset: str | None, namespace: str | None, role: str | None, subject: str | None, state: RunState | None,
    since: str | None, until: str | None, limit: int, output: str, url: str, api_key: str | None,
) -> None:  # fmt: skip
    """List runs, newest first. With a DATASET, those that read or wrote it."""
    with Remote(url, api_key) as remote:
        variables = {
            "dataset": dataset_ref(remote, dataset, namespace),
            "role": role,
            "subject": subject,
            "state": state and state.name,
            "window": window_input(since, until),
            "first": min(limit + 1, LARGEST_PAGE),
        }
        runs = list(islice((run for page in remote.pages(_QUERY, variables) for run in page["items"]), limit + 1))
    rows = (
        (
            *(run["startedAt"], run["state"], run["job"]["name"], run["subject"], run["roles"]),
            *([it["name"] for it in run[side]] for side in ("inputs", "outputs")),
            *((run["arrival"] or {}).get(it) for it in ("receivedAt", "sender", "late")),
        )
        for run in runs[:limit]
    )
    answers.show(output, runs[:limit], _COLUMNS, rows, "No run matches.")
    if len(runs) > limit:
        click.echo("There are more: raise --limit.", err=True)
