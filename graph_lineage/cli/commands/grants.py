"""`graph-lineage grants`: who gained or lost what, and when."""

import click

from graph_lineage.cli import answers
from graph_lineage.cli.query_options import format_option, namespace_option, window_input, window_options
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import printable
from graph_lineage.client.grants import GrantChange, grant_changes, grant_history, grants_and_events, unshown_events


@click.command()
@click.argument("dataset")
@namespace_option
@window_options
@format_option()
@server_options
def command(
    dataset: str, namespace: str | None, since: str | None, until: str | None, output: str, url: str,
    api_key: str | None,
) -> None:  # fmt: skip
    """Show what each role gained and lost on a dataset, and when. JSON lists the grants with their intervals."""
    with Remote(url, api_key) as remote:
        named = remote.find_dataset(dataset, namespace)._asdict()
        in_window, events = grants_and_events(remote, named, window_input(since, until))
        history = grant_history(remote, named) if since or until else in_window
    changes = grant_changes(history, since, until)
    answers.show(output, in_window, GrantChange._fields, changes, "No grant was made or changed.")
    # On standard error, so that it reaches people whose standard output goes to a file.
    for each in unshown_events(events, changes):
        click.echo(
            printable(
                f"Event {each.event} may have overruled a grant, or been overruled: it claims {each.time}, names "
                f"{each.role or 'no role'}, and arrived{' late' * bool(each.late)} at {each.received_at} "
                f"from {each.sender or 'no key'}."
            ),
            err=True,
        )
