"""Where an alert may go. A target's URL can be a secret, so no message quotes more than its origin."""

from collections.abc import Iterable

import httpx

from graph_lineage.model.errors import BadInput

LONGEST_URL = 2000
_DEFAULT_PORTS = {"http": 80, "https": 443}


def parse_target(text: str) -> httpx.URL:
    """By the parser that the request uses, so that the host which is checked is the host which is called."""
    try:
        url = httpx.URL(text)
        is_valid = url.scheme in _DEFAULT_PORTS and url.host and (url.port is None or 0 < url.port < 65536)
    except (httpx.InvalidURL, UnicodeError):
        is_valid = False
    if not is_valid or len(text) > LONGEST_URL:
        raise BadInput(f"the target must be an http or https URL of at most {LONGEST_URL:,} characters")
    return url


def origin_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def allowed_target(text: str, hosts: Iterable[str]) -> httpx.URL:
    """Each of `hosts` is HOST or *.DOMAIN, with or without a port."""
    url = parse_target(text)
    host = url.raw_host.decode().lower()
    host, port = f"[{host}]" if ":" in host else host, url.port or _DEFAULT_PORTS[url.scheme]
    names = (host, f"{host}:{port}")
    if not any(name == it or (it.startswith("*.") and name.endswith(it[1:])) for it in hosts for name in names):
        raise BadInput(f"{host}:{port} is not among the server's --alert-hosts")
    return url
