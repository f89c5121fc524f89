"""A connection string, and how to speak of it without its password."""

import os
import re
from typing import Any

import psycopg

from graph_lineage.model.errors import BadInput
from graph_lineage.util.postgres_dsn import SECRETS, error_line, parse_dsn

_DEFAULTS = {
    "fallback_application_name": "graph-lineage",
    # Otherwise a host that vanishes would hold up `--every` for hours.
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "60000",
}
_CONNECT_SECONDS = "10"


class Address:
    def __init__(self, dsn: str) -> None:
        given = parse_dsn(dsn, keywords=True)
        if given is None or _is_misread(given):
            raise BadInput(
                "DSN must be a URI such as postgresql://USER@HOST:5432/DATABASE, with any @, /, ? or % in the password "
                "percent-encoded, or keywords such as 'host=HOST dbname=DATABASE user=USER'"
            )
        timeout = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)}
        self.parameters: dict[str, Any] = {**_DEFAULTS, **timeout, **given, "client_encoding": "utf8"}

    def namespace(self, connected: psycopg.ConnectionInfo) -> str:
        """Of several hosts the first, so that a failover renames nothing."""
        host, port = connected.host, str(connected.port)
        if "," in (hosts := self._setting("host")):
            host, port = hosts.partition(",")[0], self._setting("port").partition(",")[0] or "5432"
        if not host or host.startswith(("/", "@")):
            host = "localhost"
        return f"postgres://[{host}]:{port}" if ":" in host else f"postgres://{host}:{port}"

    def cause(self, error: Exception) -> str:
        return error_line(error, map(self._setting, SECRETS))

    def _setting(self, name: str) -> str:
        return str(self.parameters.get(name) or os.environ.get(f"PG{name.upper()}", ""))


def _is_misread(given: dict[str, Any]) -> bool:
    """`dbname= password=secret` has the password as its database."""
    return any(re.search(r"password\s*=|://", str(value)) for name, value in given.items() if name not in SECRETS)
