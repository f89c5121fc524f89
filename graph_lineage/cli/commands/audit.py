"""`graph-lineage audit`: the exposures, as a gate for a deployment."""

import click

from graph_lineage.cli import asking
from graph_lineage.cli.accepted import read_accepted
from graph_lineage.cli.files import display_name
from graph_lineage.cli.options import option
from graph_lineage.cli.remote import Remote, server_options
from graph_lineage.cli.terminal import counted, printable
from graph_lineage.client import Json
from graph_lineage.client.exposures import audit


@click.command()
@click.argument("dataset", required=False)
@asking.namespace_option
@option("--role", help="Only this role's exposures.")
@asking.at_option
@option("--accepted", metavar="FILE", help="Exposures to let pass, as `audit --format json` prints them.")
@asking.format_option()
@server_options
def command(
    dataset: str | None, namespace: str | None, role: str | None, at: str | None, accepted: str | None, output: str,
    url: str, api_key: str | None,
) -> None:  # fmt: skip
    """List where a role can read data that is masked or hidden from it elsewhere. Exits 1 if there is any.

    With a DATASET, only exposures whose restricted or exposed field is in it.
    """
    allowed = read_accepted(accepted) if accepted else {}
    with Remote(url, api_key) as remote:
        named = asking.dataset_ref(remote, dataset, namespace)
        found, passed, notices = audit(remote, allowed, role=role, dataset=named, at=at)
    rows = ((it["role"], it["kind"], _label(it["restricted"]), _label(it["exposed"]), _proof(it)) for it in found)
    nothing = "No exposures" + (" but the accepted." if passed else ".")
    asking.show(output, found, ("role", "kind", "restricted", "exposed", "path"), rows, nothing)

    for message in notices:
        click.echo(printable(message), err=True)
    if accepted and not (role or named or at):
        for key in sorted(allowed.keys() - passed, key=allowed.__getitem__):
            click.echo(f"{display_name(accepted)}:{allowed[key]}: this is no exposure now, and can go.", err=True)
    if found:
        besides = f", besides {len(passed):,} accepted" if accepted else ""
        click.echo(f"{counted(len(found), 'exposure')}{besides}.", err=True)
        raise SystemExit(1)


def _label(field: Json) -> str:
    return f"{field['dataset']}.{field['field']}"


def _proof(exposure: Json) -> str:
    chains: list[list[Json]] = []
    for edge in exposure["path"]:
        if not chains or chains[-1][-1] != edge["source"]:
            chains.append([edge["source"]])
        chains[-1].append(edge["target"])
    return " and ".join(" -> ".join(map(_label, chain)) for chain in chains)
