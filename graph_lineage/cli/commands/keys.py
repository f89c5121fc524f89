"""`keys`: makes, lists and revokes API keys. A running server notices each change at its next request."""

from contextlib import closing
from pathlib import Path

import click

from graph_lineage.api.auth.key_file import KEY_FILE_NAME, KeyFile, KeyStore
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.api.auth.shared_keys import SharedKeys
from graph_lineage.api.export.tables import as_json_array, as_table
from graph_lineage.cli.auth_options import keys_file_option
from graph_lineage.cli.options import option
from graph_lineage.cli.settings_options import data_dir_option, journal_option
from graph_lineage.journal.opening import open_shared


def _key_store(data_dir: Path, keys_file: Path | None, journal: str | None, *, create: bool = False) -> KeyStore:
    if keys_file or not journal:
        return KeyFile(keys_file or data_dir / KEY_FILE_NAME)
    return SharedKeys(click.get_current_context().with_resource(closing(open_shared(journal, create=create))))


@click.group("keys")
def command() -> None:
    """Make, list and revoke API keys."""


@command.command()
@option(
    "--scope",
    "scopes",
    type=click.Choice([scope.value for scope in Scope]),
    multiple=True,
    required=True,
    help="ingest sends events, read asks questions, admin does everything. May be repeated.",
)
@option("--name", default="", help="Who or what the key is for.")
@option(
    "--namespace",
    "namespaces",
    metavar="PATTERN",
    envvar="GRAPH_LINEAGE_KEY_NAMESPACES",  # GRAPH_LINEAGE_NAMESPACE may be set for the commands that ask.
    multiple=True,
    help="Let an ingest key change only these namespaces of jobs and datasets. * is any text. May be repeated.",
)
@data_dir_option
@keys_file_option
@journal_option
def create(
    scopes: tuple[str, ...],
    name: str,
    namespaces: tuple[str, ...],
    data_dir: Path,
    keys_file: Path | None,
    journal: str | None,
) -> None:
    """Make a key and print it, once. From the first key on, the server lets nobody in without one."""
    file = _key_store(data_dir, keys_file, journal, create=True)
    name, *patterns = (each.encode(errors="replace").decode() for each in (name, *namespaces))
    key, secret = file.create(map(Scope, scopes), name, patterns)
    click.echo(secret)
    click.echo(f"Made key {key.id}. It cannot be shown again: {file.name} holds only its hash.", err=True)


@command.command("list")
@option("--format", "form", type=click.Choice(["table", "json"]), default="table", help="How to print them.")
@data_dir_option
@keys_file_option
@journal_option
def list_keys(form: str, data_dir: Path, keys_file: Path | None, journal: str | None) -> None:
    """List the stored keys, the revoked ones too."""
    file = _key_store(data_dir, keys_file, journal)
    keys = [key.model_dump(mode="json", exclude={"sha256"}) for key in file.read()]
    if form == "json":
        click.echo("".join(as_json_array(keys)))
    elif keys:
        click.echo("".join(as_table([name.upper() for name in keys[0]], ([*key.values()] for key in keys))), nl=False)
    else:
        click.echo(f"No key has been made in {file.name}.", err=True)


@command.command()
@click.argument("key")
@data_dir_option
@keys_file_option
@journal_option
def revoke(key: str, data_dir: Path, keys_file: Path | None, journal: str | None) -> None:
    """Revoke KEY: an id from `keys list`, or the key itself."""
    file = _key_store(data_dir, keys_file, journal)
    click.echo(f"Revoked key {file.revoke(key).id}.", err=True)
    if all(it.revoked for it in file.read()):
        click.echo("No key in the file is left, and the server stays locked.", err=True)
