"""`graph-lineage audit`: the exposures, as a gate for a deployment."""

import click

from graph_lineage.api.export.tables import Row
from graph_lineage.cli import answers
from graph_lineage.cli.accepted import read_accepted
from graph_lineage.cli.files import display_name
from graph_lineage.cli.options import option
from graph_lineage.cli.query_options import at_option, dataset_ref, format_option, namespace_option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted
from graph_lineage.client import Json
from graph_lineage.client.exposures import audit

_COLUMNS = ("role", "kind", "restricted", "exposed", "path", "certain")


@click.command()
@click.argument("dataset", required=False)
@namespace_option
@option("--role", help="Only this role's exposures.")
@at_option
@option("--accepted", metavar="FILE", help="Exposures to let pass, as `audit --format json` prints them.")
@option("--strict", is_flag=True, help="Also exit 1 if the audit has a blind spot.")
@format_option()
@server_options
def command(
    dataset: str | None, namespace: str | None, role: str | None, at: str | None, accepted: str | None, strict: bool,
    output: str, url: str, api_key: str | None,
) -> None:  # fmt: skip
    """List where a role can read, or may be able to, data that is kept from it elsewhere. Exits 1 if there is any.

    With a DATASET, only exposures whose restricted or exposed field is in it. Blind spots go to standard error.
    """
    allowed = read_accepted(accepted) if accepted else {}
    with Remote(url, api_key) as remote:
        named = dataset_ref(remote, dataset, namespace)
        found, passed, spots = audit(remote, allowed, role=role, dataset=named, at=at)
    nothing = "No exposures" + (" but the accepted" if passed else "")
    nothing += f" were found, yet {counted(len(spots), 'blind spot')} may hide some." if spots else "."
    answers.show(output, found, _COLUMNS, map(_row, found), nothing)

    answers.warn_of_blind_spots({"blindSpots": spots})
    if accepted and not (role or named or at):
        verdict = "unless a blind spot hides it" if spots else "and can go"
        for key in sorted(allowed.keys() - passed, key=allowed.__getitem__):
            click.echo(f"{display_name(accepted)}:{allowed[key]}: this is no exposure now, {verdict}.", err=True)
    if found:
        possible = sum(not it["certain"] for it in found)
        doubt = f" Possible, and not certain: {possible:,}." if possible else ""
        besides = f", besides {len(passed):,} accepted" if accepted else ""
        click.echo(f"{counted(len(found), 'exposure')}{besides}.{doubt}", err=True)
    if found or (strict and spots):
        raise SystemExit(1)


def _row(it: Json) -> Row:
    ends = _label(it["restricted"]), _label(it["exposed"])
    return it["role"], it["kind"], *ends, _proof(it), "yes" if it["certain"] else "no"


def _label(field: Json) -> str:
    return f"{field['dataset']}.{field['field']}"


def _proof(exposure: Json) -> str:
    """A guessed edge is drawn `~>`."""
    text, end = "", None
    for edge in exposure["path"]:
        if edge["source"] != end:
            text += (" and " if text else "") + _label(edge["source"])
        end = edge["target"]
        text += f" {'~>' if edge['guessed'] else '->'} {_label(end)}"
    return text
