"""The flags of `serve` that say who gets in."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from graph_lineage.api.auth.scopes import Scope
from graph_lineage.api.auth.settings import AuthSettings
from graph_lineage.api.bounds import Bounds
from graph_lineage.cli.options import option, with_options

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_BOUNDS = {
    "depth": (click.IntRange(1, 80), "Deepest nesting of a GraphQL query."),
    "aliases": (click.IntRange(min=0), "Most aliases in a query."),
    "fragments": (click.IntRange(0, 500), "Most uses of fragments in a query."),
    "cost": (click.IntRange(min=1), "Most objects that a query's answer could hold."),
}

keys_file_option = option(
    "--keys-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="File of API keys, which servers may share.  [default: keys.json in the data folder, or --journal]",
)

_OPTIONS = (
    keys_file_option,
    *(
        option(
            f"--{scope}-keys",
            metavar="KEYS",
            help=f"More {scope} keys, or their sha256:HEX, separated by commas. Prefer the variable to the flag.",
        )
        for scope in Scope
    ),
    option("--allow-unauthenticated", is_flag=True, help="Listen beyond loopback although there is no API key."),
    option("--allowed-hosts", metavar="NAMES", help="More host names that a server without keys answers to."),
    option("--cors-origins", metavar="ORIGINS", help="Origins whose pages may call the server, separated by commas."),
    option("--tls-cert", type=_EXISTING_FILE, help="PEM certificate chain. Serves HTTPS."),
    option("--tls-key", type=_EXISTING_FILE, help="PEM private key of the certificate."),
    *(
        option(f"--max-query-{name}", type=kind, default=getattr(Bounds, name), help=text)
        for name, (kind, text) in _BOUNDS.items()
    ),
)


def auth_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, which arrive together as `auth: AuthSettings`."""

    @functools.wraps(command)
    def gathered(*arguments: Any, **flags: Any) -> Any:
        auth = AuthSettings(
            keys_file=flags.pop("keys_file"),
            keys={scope: flags.pop(f"{scope}_keys") or "" for scope in Scope},
            allow_unauthenticated=flags.pop("allow_unauthenticated"),
            allowed_hosts=_listed(flags.pop("allowed_hosts")),
            cors_origins=_listed(flags.pop("cors_origins")),
            bounds=Bounds(**{name: flags.pop(f"max_query_{name}") for name in _BOUNDS}),
            tls_cert=flags.pop("tls_cert"),
            tls_key=flags.pop("tls_key"),
        )
        return command(*arguments, auth=auth, **flags)

    return with_options(gathered, *_OPTIONS)


def _listed(text: str | None) -> tuple[str, ...]:
    return tuple((text or "").replace(",", " ").split())
