"""Keeps web pages of other origins away from a server that has no keys."""

import ipaddress
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from graph_lineage.model.errors import BadInput

_DEFAULT_PORTS = {"http": 80, "https": 443}
_PRIVATE_ENDINGS = (".internal", ".local", ".svc")
# A page may send these anywhere without asking first.
_FORM_TYPES = (b"application/x-www-form-urlencoded", b"multipart/form-data", b"text/plain")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def normal_origin(text: str) -> str:
    """An origin as a browser sends it, from the way people write it."""
    if text == "*":
        return text
    problem = BadInput(f"--cors-origins takes origins like https://grafana.example.com:3000, not {text!r}")
    try:
        parts = urlsplit(text.lower())
        port = parts.port
    except ValueError as error:
        raise problem from error
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or parts.path.strip("/") or "*" in text:
        raise problem
    address = parts.netloc.removesuffix(f":{port}") if port == _DEFAULT_PORTS[parts.scheme] else parts.netloc
    return f"{parts.scheme}://{address}"


def _host_name(header: str) -> str:
    name = header[: header.find("]") + 1] if header.startswith("[") else header.partition(":")[0]
    return name.lower().removesuffix(".")


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return False
    return True


class OriginGuard:
    def __init__(self, hosts: Iterable[str], origins: Iterable[str], *, on_network: bool) -> None:
        self._hosts = ["localhost", "*.localhost", *map(_host_name, hosts)]
        self._origins = {origin.encode() for origin in origins}
        self._on_network = on_network
        self._knows = lru_cache(maxsize=64)(self._is_our_name)

    def rejection(self, method: str, headers: Mapping[bytes, bytes], *, public: bool) -> tuple[int, str] | None:
        host, origin = headers.get(b"host", b"localhost"), headers.get(b"origin")
        if not self._knows(host):
            return 403, "a server without keys does not answer to this Host: add the name to --allowed-hosts"
        if origin is None:
            embedded = headers.get(b"sec-fetch-mode") != b"navigate" and not public
            foreign = embedded and headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
        else:
            foreign = origin not in self._origins and origin.partition(b"://")[2] != host.lower()
        if foreign:
            return 403, "a page of another origin may not use this server: add the origin to --cors-origins"
        if method == "POST" and headers.get(b"content-type", b"").lower().startswith(_FORM_TYPES):
            return 415, "send the body with Content-Type: application/json"
        return None

    def _is_our_name(self, header: bytes) -> bool:
        """DNS rebinding needs a name that a stranger can register. Addresses and private names are not such."""
        name = _host_name(header.decode("latin-1"))
        if self._on_network and ("." not in name or name.endswith(_PRIVATE_ENDINGS)):
            return True
        return _is_address(name) or any(fnmatchcase(name, pattern) for pattern in self._hosts)
