"""`graph-lineage alerts`: rules that send changes to a URL."""

import json
import re
from collections.abc import Callable
from typing import Any

import click

from graph_lineage.cli import answers
from graph_lineage.cli.options import Command, option
from graph_lineage.cli.query_options import format_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import printable
from graph_lineage.model.errors import LineageError

_ROUTE = "/api/v1/admin/alerts"


def _rule_id(_context: click.Context, _parameter: click.Parameter, given: str) -> str:
    if not re.fullmatch("[0-9a-f]+", given):
        raise click.BadParameter("give an id from `graph-lineage alerts list`")
    return given


def _own(flag: str, *names: str, **details: Any) -> Callable[[Command], Command]:
    """With a variable of its own: GRAPH_LINEAGE_ROLE, set for other commands, must not narrow a rule unnoticed."""
    return option(flag, *names, envvar=f"GRAPH_LINEAGE_ALERT_{flag.lstrip('-').upper()}", **details)


_rule = click.argument("rule", callback=_rule_id)


@click.group()
def command() -> None:
    """Add, list, remove or test the rules by which a running server sends alerts."""


@command.command()
@click.argument("target", envvar="GRAPH_LINEAGE_ALERT_TARGET")
@_own("--kind", "kinds", metavar="KIND,...", multiple=True, required=True, help="Such as EXPOSURE_OPENED, or ALL.")
@_own("--namespace", help="Only changes in this namespace. With --dataset, that dataset's.")
@_own("--dataset", help="Only changes to this dataset.")
@_own("--upstream", is_flag=True, help="And to all that feeds the dataset.")
@_own("--downstream", is_flag=True, help="And to all that it feeds.")
@_own("--tag", metavar="KEY[=VALUE]", help="Only changes to what carries or inherits this tag.")
@_own("--role", help="Only this role's grants and exposures, and changes to what it may read.")
@_own("--slack", is_flag=True, help="Send Slack's message form instead of signed JSON.")
@_own("--secret", help="The signing secret, whsec_... Prefer the variable.  [default: a new one]")
@server_options
def add(
    target: str, kinds: tuple[str, ...], slack: bool, secret: str | None, url: str, api_key: str | None, **scope: Any
) -> None:
    """Send changes from now on to the URL TARGET, whose host must be among the server's --alert-hosts.

    A secret URL can come from GRAPH_LINEAGE_ALERT_TARGET instead.
    """
    with Remote(url, api_key) as remote:
        if scope["dataset"]:
            scope["namespace"], scope["dataset"] = remote.find_dataset(scope["dataset"], scope["namespace"])
        asked = {
            "kinds": [kind for each in kinds for part in each.split(",") if (kind := part.strip())],
            "scope": scope,
            "format": "slack" if slack else "json",
            "url": target,
            "secret": secret or "",
        }
        rule = remote.post(_ROUTE, json.dumps(asked).encode())
    click.echo(f"Added rule {rule['id']}." if rule["new"] else f"Rule {rule['id']} exists already.")
    if rule["secret"]:
        click.echo(f"Its signing secret, which is not shown again: {rule['secret']}")
    for warning in rule["warnings"]:
        click.echo(printable(f"Warning: {warning}."), err=True)


@command.command("list")
@format_option()
@server_options
def list_rules(output: str, url: str, api_key: str | None) -> None:
    """Each rule, how many of its alerts wait, and why."""
    with Remote(url, api_key) as remote:
        rules = json.loads(remote.get(_ROUTE))["rules"]
    rows = [
        (it["id"], it["kinds"], _scope(it["scope"]), it["format"], it["target"], it["waiting"], it["problem"] or "")
        for it in rules
    ]
    columns = ("id", "kinds", "scope", "format", "target", "waiting", "problem")
    answers.show(output, rules, columns, rows, "There are no alert rules.")


def _scope(scope: dict[str, Any]) -> str:
    return " ".join(name if value is True else f"{name}={value}" for name, value in scope.items()) or "everything"


@command.command()
@_rule
@server_options
def remove(rule: str, url: str, api_key: str | None) -> None:
    """Delete a rule, and its alerts that wait."""
    with Remote(url, api_key) as remote:
        remote.post(f"{_ROUTE}/{rule}/remove", b"{}")
    click.echo(f"Removed rule {rule}.")


@command.command()
@_rule
@server_options
def test(rule: str, url: str, api_key: str | None) -> None:
    """Have the server send a trial alert now."""
    with Remote(url, api_key) as remote:
        answer = remote.post(f"{_ROUTE}/{rule}/test", b"{}")
    if not answer["delivered"]:
        raise LineageError(printable(f"the test was not delivered: {answer['problem']}"))
    click.echo("The receiver accepted the test.")
