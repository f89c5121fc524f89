"""A PostgreSQL URI, and how to speak of it without its password."""

import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from graph_lineage.model.errors import BadInput

_URI = re.compile(r"postgres(ql)?://([^@/?]*@)?[^@]*")
"""With any other @, libpq would take a part of the password for a host or a database, and quote it in its errors."""
_DEFAULTS = {
    "application_name": "graph-lineage",
    "client_encoding": "utf8",
    "connect_timeout": "3",
    # A standby would tell a query that events which were acknowledged are not there.
    "target_session_attrs": "primary",
    "keepalives_idle": "10",
}


class Address:
    def __init__(self, uri: str) -> None:
        try:
            given = conninfo_to_dict(uri) if _URI.fullmatch(uri) else None
        except (psycopg.Error, UnicodeError):
            given = None
        if given is None or not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
            raise BadInput(
                "--journal takes a URI such as postgresql://USER@HOST:5432/DATABASE, with any @, /, ? or % in the "
                "password percent-encoded"
            )
        self.parameters: dict[str, Any] = {**_DEFAULTS, **given}
        port = f":{given['port']}" if given.get("port") else ""
        self.name = f"postgresql://{given.get('host', '')}{port}/{given.get('dbname', '')}"

    def cause(self, error: Exception) -> str:
        """One line of what went wrong."""
        text = str(error).strip().partition("\n")[0].removeprefix("connection failed: ")
        for secret in filter(None, map(self.parameters.get, ("password", "sslpassword"))):
            text = text.replace(secret, "***")
        return " ".join(text.split())
