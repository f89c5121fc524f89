"""PostgreSQL connection strings, read so that no message can quote a password. It needs the `postgres` extra."""

import re
from collections.abc import Iterable
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from graph_lineage.util.text import printable

SECRETS = ("password", "sslpassword")
_URI = re.compile(r"postgres(ql)?://([^@/?]*@)?[^@]*")
"""With any other @, libpq would take a part of the password for a host or a database, and quote it in its errors."""
_KEYWORDS = re.compile(r"\s*\w+\s*=")


def parse_dsn(dsn: str, *, keywords: bool) -> dict[str, Any] | None:
    """The parameters of a URI or, with `keywords`, also of libpq's other form. None if it is malformed."""
    try:
        given = conninfo_to_dict(dsn) if _URI.fullmatch(dsn) or (keywords and _KEYWORDS.match(dsn)) else None
    except (psycopg.Error, UnicodeError):
        return None  # libpq's message would quote the string.
    # `user:secret/db` has the password as its port.
    return given if given is not None and re.fullmatch(r"[\d,]*", str(given.get("port", ""))) else None


def error_line(error: Exception, secrets: Iterable[str | None]) -> str:
    """One line of what went wrong."""
    text = str(error).strip().partition("\n")[0].removeprefix("connection failed: ")
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    return printable(" ".join(text.split()))
