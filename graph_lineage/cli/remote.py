"""How a command reaches a running server."""

from typing import ClassVar

import click

from graph_lineage.cli.options import Command, option
from graph_lineage.client import DEFAULT_URL, Client, Json
from graph_lineage.model.errors import NotFound, noting_staleness
from graph_lineage.util.staleness import STALE_MESSAGE


def server_options(command: Command) -> Command:
    """Adds `--url` and `--api-key`, which arrive as `url` and `api_key`."""
    command = option("--api-key", help="Key to send as a bearer token.")(command)
    return option("--url", default=DEFAULT_URL, help="Address of the server.")(command)


class Remote(Client):
    """A client that warns on the terminal if any of its answers was stale."""

    _NAMES: ClassVar = {"url": "--url", "api_key": "--api-key", "namespace": "--namespace"}

    def get(self, path: str, params: Json | None = None) -> bytes:
        return b"".join(self.stream(path, params))

    def __exit__(self, *failure: object) -> None:
        super().__exit__(*failure)
        if self.stale and not any(failure):
            click.echo(STALE_MESSAGE, err=True)
        if self.stale and isinstance(error := failure[1], NotFound):
            raise noting_staleness(error) from None
