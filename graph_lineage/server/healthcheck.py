"""A container's health check: `python -m graph_lineage.server.healthcheck PATH` fails unless PATH answers with 200."""

import os
import ssl
import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection

_HOST = "127.0.0.1"
_TIMEOUT_SECONDS = 4


def problem(port: int, path: str) -> str | None:
    """Tries both schemes, since a flag can switch TLS on. HTTP is first: a server without TLS would log a handshake."""
    try:
        return _ask(HTTPConnection(_HOST, port, _TIMEOUT_SECONDS), path)
    except (ConnectionResetError, HTTPException):
        # The certificate names the public host, and the request carries no key, so nothing is verified.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return _ask(HTTPSConnection(_HOST, port, timeout=_TIMEOUT_SECONDS, context=context), path)


def _ask(connection: HTTPConnection, path: str) -> str | None:
    with closing(connection):
        connection.request("GET", path)
        response = connection.getresponse()
        body = response.read().decode(errors="replace")
    return None if response.status == 200 else f"{path} answered {response.status}: {body}"


if __name__ == "__main__":
    try:
        sys.exit(problem(int(os.environ.get("GRAPH_LINEAGE_PORT") or 5000), sys.argv[1]))
    except (OSError, HTTPException) as error:
        sys.exit(f"the server does not answer: {error}")
