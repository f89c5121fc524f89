"""One attempt to hand an alert to its receiver."""

import asyncio
import ssl
import time
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import httpx

from graph_lineage import __version__
from graph_lineage.alerts.rules import Rule
from graph_lineage.alerts.signatures import signed_headers
from graph_lineage.alerts.targets import allowed_target
from graph_lineage.model.errors import BadInput

TIMEOUT_SECONDS = 10
_LOOPBACK = {"127.0.0.1", "localhost", "::1"}
_ABOUT_THE_CONTENT = {400, 413, 422}


class Failure(NamedTuple):
    problem: str
    """Holds nothing of the URL's path, nor of the answer but its status."""
    refused: bool = False
    """The receiver may take other alerts."""
    retry_after: int = 0


def post(rule: Rule, alert_id: str, body: str, hosts: Iterable[str]) -> Failure | None:
    try:
        url = allowed_target(rule.url, hosts)
        headers = {"Content-Type": "application/json", "User-Agent": f"graph-lineage/{__version__}"}
        if rule.secret:
            headers |= signed_headers(rule.secret, alert_id, int(time.time()), body.encode())
        # Only the asynchronous client can have one deadline for the whole exchange, however slowly the answer drips.
        response = asyncio.run(asyncio.wait_for(_exchange(url, headers, body.encode()), TIMEOUT_SECONDS))
    except BadInput as error:
        return Failure(str(error))
    except TimeoutError:
        return Failure(f"the receiver did not answer in {TIMEOUT_SECONDS} s")
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        return Failure(_cause(error))
    if response.is_success:
        return None
    status, wait = response.status_code, response.headers.get("Retry-After", "")
    problem = f"the receiver answered {status}" + ", and redirects are not followed" * response.is_redirect
    return Failure(problem, status in _ABOUT_THE_CONTENT, int(wait[:9]) if wait.isascii() and wait.isdigit() else 0)


async def _exchange(url: httpx.URL, headers: dict[str, str], body: bytes) -> httpx.Response:
    """The answer's body is never read."""
    proxied = url.host not in _LOOPBACK
    async with (
        httpx.AsyncClient(verify=_trust(), trust_env=proxied, follow_redirects=False, timeout=None) as client,
        client.stream("POST", url, headers=headers, content=body) as response,
    ):
        return response


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _cause(error: BaseException) -> str:
    """In our own words, since a library's may quote the URL."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "the receiver's certificate is not trusted"
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ConnectError):
        return "the receiver cannot be reached"
    return f"the request failed ({type(error).__name__})"
