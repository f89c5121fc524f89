"""A Marquez server's event history, read oldest first."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import httpx

from graph_lineage.model.errors import BadInput, LineageError, Unavailable
from graph_lineage.model.time import DAWN, FOREVER, format_instant, parse_instant
from graph_lineage.util.text import printable

RETRY_PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)
BEGINNING = DAWN + 1

_ROUTE = "/api/v1/events/lineage"
_LOOPBACK = {"127.0.0.1", "localhost", "::1"}
# Marquez writes out every member of these facets that it knows, with null for those that the producer left out.
_PADDED_FACETS = {
    *("columnLineage", "dataSource", "documentation", "jobType", "lifecycleStateChange", "nominalTime"),
    *("parent", "schema", "sourceCodeLocation", "sql", "symlinks"),
}


@dataclass(frozen=True)
class Page:
    events: list[dict[str, Any]]
    next_from: int | None
    """Every event before this instant has now been read. None after the last page."""


class MarquezHistory:
    def __init__(self, url: str, api_key: str | None = None) -> None:
        address = _address(url)
        self.url = printable(str(address.copy_with(userinfo=b"")).rstrip("/"))
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise BadInput("--marquez-api-key may hold only printable ASCII characters")
        self._client = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {api_key.strip()}"} if api_key else {},
            timeout=httpx.Timeout(300, connect=10),
            trust_env=address.scheme == "https" or address.host not in _LOOPBACK,
        )
        self._has_answered = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def count(self, start: int) -> int:
        """Events from that instant on. Marquez counts its dataset and job events too, though it never lists them."""
        return self._read(start, limit=0)[1]

    def pages(self, start: int, size: int) -> Iterator[Page]:
        """Pages by time, not by offset: Marquez orders events of one instant differently from query to query."""
        limit = size
        while len(events := self._read(start, limit)[0]) >= limit:
            instants = [self._instant_of(event) for event in events]
            if instants[-1] <= start:  # One instant fills the page, and has to be read whole.
                limit *= 2
                continue
            start, limit = instants[-1], size
            # More events of the last instant may follow, so it is left for the next page.
            yield Page([event for event, instant in zip(events, instants, strict=True) if instant < start], start)
        yield Page(events, None)

    def _read(self, start: int, limit: int) -> tuple[list[dict[str, Any]], int]:
        # Without `before`, Marquez stops at 2030.
        bounds = {"after": format_instant(start), "before": format_instant(FOREVER - 1)}
        response = self._get({**bounds, "sortDirection": "asc", "limit": str(limit)})
        try:
            answer = response.json()
        except ValueError:
            answer = None
        match answer:
            case {"events": list(events), "totalCount": int(count)} if all(isinstance(it, dict) for it in events):
                return [_as_sent(event) for event in events], count
        raise self._wrong_server()

    def _get(self, params: dict[str, str]) -> httpx.Response:
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                response = self._client.get(_ROUTE, params=params)
            except httpx.HTTPError as error:
                cause = f"cannot read from Marquez at {self.url}: {printable(str(error))}"
                if not self._has_answered:  # Waiting would only delay the news of a wrong address.
                    raise Unavailable(cause) from error
            else:
                self._has_answered = True
                if response.is_success:
                    return response
                cause = f"Marquez at {self.url} answered {response.status_code}"
                if response.status_code in (401, 403):
                    raise LineageError(f"{cause}: check --marquez-api-key")
                if response.status_code < 500 and response.status_code != 429:
                    raise self._wrong_server()
            if (pause := next(pauses, None)) is None:
                raise Unavailable(f"{cause} (tried {len(RETRY_PAUSES) + 1} times)")
            time.sleep(pause)

    def _instant_of(self, event: dict[str, Any]) -> int:
        if not isinstance(text := event.get("eventTime"), str):
            raise self._wrong_server()
        return parse_instant(text)

    def _wrong_server(self) -> LineageError:
        return LineageError(f"{self.url} does not answer {_ROUTE} as Marquez does: give the address of its API")


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise BadInput("the address of Marquez must look like http://127.0.0.1:8080")
    return address.copy_with(path=address.path.partition("/api/v1")[0] or "/", query=None, fragment=None)


def _as_sent(value: Any, holds_facets: bool = False) -> Any:
    """Takes out the nulls that Marquez added. Other facets come back as they were sent, and keep theirs."""
    if isinstance(value, list):
        return [_as_sent(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: item if holds_facets and key not in _PADDED_FACETS else _as_sent(item, key.lower().endswith("facets"))
        for key, item in value.items()
        if item is not None
    }
