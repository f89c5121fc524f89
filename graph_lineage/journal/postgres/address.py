"""A PostgreSQL URI, and how to speak of it without its password."""

from typing import Any

from graph_lineage.model.errors import BadInput
from graph_lineage.util.postgres_dsn import SECRETS, error_line, parse_dsn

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
        if (given := parse_dsn(uri, keywords=False)) is None:
            raise BadInput(
                "--journal takes a URI such as postgresql://USER@HOST:5432/DATABASE, with any @, /, ? or % in the "
                "password percent-encoded"
            )
        self.parameters: dict[str, Any] = {**_DEFAULTS, **given}
        port = f":{given['port']}" if given.get("port") else ""
        self.name = f"postgresql://{given.get('host', '')}{port}/{given.get('dbname', '')}"

    def cause(self, error: Exception) -> str:
        return error_line(error, map(self.parameters.get, SECRETS))
