"""Requests to a running server. Every failure becomes a one-line error that is safe to print."""

import functools
import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import httpx

from graph_lineage import __version__
from graph_lineage.model.errors import BadInput, LineageError, NotFound, TimedOut, TooLarge, Unavailable
from graph_lineage.model.names import DatasetName
from graph_lineage.util.staleness import STALE_HEADER
from graph_lineage.util.text import printable

Json = dict[str, Any]
Event = Mapping[str, Any] | str | bytes

DEFAULT_URL = "http://127.0.0.1:5000"
LARGEST_PAGE = 10_000
BATCH_EVENTS = 500
BATCH_BYTES = 4 << 20
RETRY_PAUSES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0)

_BATCH_ROUTE = "/api/v1/lineage/batch"
_FOR_A_QUESTION = httpx.Timeout(120, connect=10, read=900)
"""A large export is worked out before its first byte comes."""
_FOR_EVENTS = httpx.Timeout(120, connect=10)
_LOOPBACK = {"127.0.0.1", "localhost", "::1"}
_BY_CODE = {kind.code: kind for kind in (BadInput, TooLarge, Unavailable, TimedOut)}
_BY_STATUS = {400: BadInput, 413: TooLarge, 422: BadInput, 429: Unavailable, 502: Unavailable, 503: Unavailable}
_NAMED = """query Named($name: String!) {
  datasets(name: $name) { items { namespace name aliases { namespace name } } }
}"""
_SIMILAR = 'query Similar($name: String!) { datasetLineage(dataset: {namespace: "", name: $name}) { truncated } }'


class Rejected(NamedTuple):
    position: int
    """Among the events given to `send_events`, from 0."""
    reason: str


@dataclass
class Delivery:
    accepted: int = 0
    rejected: list[Rejected] = field(default_factory=list)


class Connection:
    _NAMES: ClassVar = {"url": "the url", "api_key": "the api_key", "namespace": "namespace="}
    """How messages name the arguments. The command line has flags instead."""

    def __init__(self, url: str = DEFAULT_URL, api_key: str | None = None) -> None:
        self.stale = False
        """Whether any answer so far may lack events that the server had acknowledged."""
        self.last_was_stale = False
        """The same of the last answer, with all its pages."""
        address = _address(url, self._NAMES["url"])
        self.url = printable(str(address.copy_with(userinfo=b"")).rstrip("/"))
        headers = {"User-Agent": f"graph-lineage/{__version__}"}
        if api_key := (api_key or "").strip():
            if not (api_key.isascii() and api_key.isprintable()):
                raise BadInput(f"{self._NAMES['api_key']} may hold only printable ASCII characters")
            headers["Authorization"] = f"Bearer {api_key}"
        self._http = httpx.Client(
            base_url=address,
            headers=headers,
            timeout=_FOR_A_QUESTION,
            trust_env=address.scheme == "https" or address.host not in _LOOPBACK,  # a proxy cannot reach our loopback
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def graphql(self, query: str, variables: Mapping[str, Any] | None = None, *, path: str = "/graphql") -> Json:
        """The `data` of the answer. A GraphQL error is raised as the error that its code names."""
        answer = self.post(path, json.dumps({"query": query, "variables": variables or {}}).encode())
        self.last_was_stale = bool((answer.get("extensions") or {}).get("stale"))
        self.stale |= self.last_was_stale
        if errors := answer.get("errors"):
            raise _graphql_error(errors[0])
        if not isinstance(data := answer.get("data"), dict):
            raise self._wrong_server()
        return data

    def pages(self, query: str, variables: Mapping[str, Any] | None = None) -> Iterator[Json]:
        """Every page of a query that takes `$after`, and names its list `page`."""
        after, stale = None, False
        while True:
            page = self.graphql(query, {**(variables or {}), "after": after})["page"]
            stale = self.last_was_stale = stale or self.last_was_stale
            yield page
            if not (after := page["next"]):
                return

    def find_dataset(self, name: str, namespace: str | None = None) -> DatasetName:
        """What a DATASET argument means: without a namespace, the only dataset of that name."""
        if namespace is not None:
            return DatasetName(namespace, name)
        matches = self.graphql(_NAMED, {"name": name})["datasets"]["items"]
        if not matches:
            similar = self._similar_datasets(name)
            if any(each.startswith(f"{printable(name)} (in ") for each in similar):  # It has arrived meanwhile.
                matches = self.graphql(_NAMED, {"name": name})["datasets"]["items"]
            if not matches:
                raise NotFound(f"no dataset is named {printable(name)}", similar)
        # A match may be listed under another of its names.
        spelled = [next((n for n in (it, *it["aliases"]) if n["name"] == name), it) for it in matches]
        if len(spelled) > 1:
            namespaces = printable(", ".join(sorted(it["namespace"] for it in spelled)))
            advice = f"choose one with {self._NAMES['namespace']}"
            raise BadInput(f"{printable(name)} is in several namespaces, so {advice}: {namespaces}")
        return DatasetName(spelled[0]["namespace"], spelled[0]["name"])

    def find_field(self, dataset: str, field: str, namespace: str | None = None) -> dict[str, str]:
        """The arguments DATASET FIELD, as GraphQL's FieldRef."""
        found = self.find_dataset(dataset, namespace)
        return {"namespace": found.namespace, "dataset": found.name, "field": field}

    def send_events(self, events: Iterable[Event] | Event) -> Delivery:
        """Sends one event or many (dictionaries, or their JSON) in batches, and retries while the server is busy."""
        total = Delivery()
        for delivery in self.deliveries(each_event(events)):
            total.accepted += delivery.accepted
            total.rejected += delivery.rejected
        return total

    def deliveries(self, events: Iterable[Event]) -> Iterator[Delivery]:
        """Like `send_events`, with the outcome of each batch as soon as it is known."""
        for batch in _batches(events):
            rejected = self._send_batch(batch)
            yield Delivery(len(batch) - len(rejected), sorted(rejected))

    def stream(self, path: str, params: Mapping[str, Any] | None = None) -> Iterator[bytes]:
        """The body of a GET, chunk by chunk. Parameters that are None are left out."""
        given = {name: value for name, value in (params or {}).items() if value is not None}
        with self._reaching(), self._http.stream("GET", path, params=given) as response:
            self._check(response)
            self.stale |= STALE_HEADER in response.headers
            yield from response.iter_bytes()

    def _similar_datasets(self, name: str) -> list[str]:
        """No namespace is empty, so this lookup fails, with the server's suggestions."""
        try:
            self.graphql(_SIMILAR, {"name": name})
        except NotFound as error:
            return error.suggestions
        return []

    def _send_batch(self, batch: dict[int, bytes]) -> list[Rejected]:
        rejected: list[Rejected] = []
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                batch = self._offer(batch, rejected)
            except BadInput as error:
                return rejected + self._send_halves(batch, str(error))
            except _Unreachable:
                raise
            except Unavailable as error:
                cause = str(error)
            else:
                if not batch:
                    return rejected
                cause = f"{self.url} cannot store events at the moment"
            if (pause := next(pauses, None)) is None:
                raise Unavailable(f"{cause} (tried {len(RETRY_PAUSES) + 1} times)")
            time.sleep(pause)

    def _offer(self, batch: dict[int, bytes], rejected: list[Rejected]) -> dict[int, bytes]:
        """One attempt. Adds final failures to `rejected`, and returns the events that are worth another."""
        answer = self.post(_BATCH_ROUTE, b"[" + b",".join(batch.values()) + b"]", _FOR_EVENTS)
        if "summary" not in answer:
            raise self._wrong_server()
        positions, again = list(batch), {}
        for failure in answer.get("failed_events") or ():
            position = positions[failure["index"]]
            if failure.get("retriable"):
                again[position] = batch[position]
            else:
                rejected.append(Rejected(position, printable(str(failure.get("reason")))))
        return again

    def _send_halves(self, batch: dict[int, bytes], reason: str) -> list[Rejected]:
        """A batch refused as a whole is halved until the events at fault stand alone."""
        events = list(batch.items())
        if len(events) == 1:
            return [Rejected(events[0][0], reason)]
        middle = len(events) // 2
        return self._send_batch(dict(events[:middle])) + self._send_batch(dict(events[middle:]))

    def post(self, path: str, body: bytes, timeout: httpx.Timeout = _FOR_A_QUESTION) -> Json:
        """Sends JSON, and gives the object that comes back."""
        with self._reaching():
            response = self._http.post(
                path, content=body, headers={"Content-Type": "application/json"}, timeout=timeout
            )
            self._check(response)
        if not (answer := _json_object(response)):
            raise self._wrong_server()
        return answer

    def _check(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        response.read()
        status, cause = response.status_code, _cause(response)
        if status in (401, 403):
            raise LineageError(f"{self.url} refused the request ({cause}): check {self._NAMES['api_key']}")
        if response.is_redirect:
            place = printable(response.headers["location"])
            raise LineageError(f"{self.url} redirects to {place}: check {self._NAMES['url']}")
        if status == 404 and "error" in _json_object(response) and cause != response.reason_phrase:
            raise NotFound(cause)
        if status in _BY_STATUS:
            raise _BY_STATUS[status](cause)
        raise LineageError(f"{self.url} answered {status} to {printable(response.url.path)}: {cause}")

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            advice = f"start one with `graph-lineage serve`, or give its address with {self._NAMES['url']}"
            raise _Unreachable(f"no server answers at {self.url} ({printable(str(error))}): {advice}") from error
        except httpx.TimeoutException as error:
            raise TimedOut(f"{self.url} did not answer in time") from error
        except httpx.HTTPError as error:
            raise Unavailable(f"the connection to {self.url} broke: {printable(str(error))}") from error

    def _wrong_server(self) -> LineageError:
        return LineageError(f"{self.url} does not answer like a graph-lineage server: check {self._NAMES['url']}")


class _Unreachable(Unavailable):
    """Nothing listens there. Waiting would only delay the news of a wrong address."""


def _address(url: str, called: str) -> httpx.URL:
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL as error:
        raise BadInput(f"{called} is not an address: {printable(str(error))}") from error
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise BadInput(f"{called} must look like {DEFAULT_URL}")
    # People paste the address of the webhook or of GraphQL, as `serve` prints them.
    path = functools.reduce(str.removesuffix, ("/", "/batch", "/api/v1/lineage", "/graphql"), address.path)
    return address.copy_with(path=path or "/")


def _batches(events: Iterable[Event]) -> Iterator[dict[int, bytes]]:
    batch: dict[int, bytes] = {}
    size = 0
    for position, event in enumerate(events):
        body = as_json(event, position)
        if batch and (len(batch) == BATCH_EVENTS or size + len(body) > BATCH_BYTES):
            yield batch
            batch, size = {}, 0
        batch[position] = body
        size += len(body)
    if batch:
        yield batch


def each_event(events: Iterable[Event] | Event) -> Iterable[Event]:
    return [events] if isinstance(events, Mapping | str | bytes) else events


def as_json(event: Event, position: int) -> bytes:
    if isinstance(event, str | bytes):
        return event.encode(errors="surrogatepass") if isinstance(event, str) else event
    try:
        return json.dumps(event, separators=(",", ":")).encode()
    except TypeError as error:
        raise BadInput(f"events[{position}] is not JSON: {error}") from error


def _json_object(response: httpx.Response) -> Json:
    try:
        answer = response.json()
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}


def _cause(response: httpx.Response) -> str:
    match _json_object(response):
        case {"error": str(text)} | {"message": str(text)} | {"errors": [{"message": str(text)}, *_]}:
            pass
        case _:
            text = "" if "html" in response.headers.get("content-type", "") else response.text
    return printable(text.strip().partition("\n")[0][:500] or response.reason_phrase)


def _graphql_error(error: Mapping[str, Any]) -> LineageError:
    message, details = printable(str(error.get("message"))), error.get("extensions") or {}
    if details.get("code") == NotFound.code:
        return NotFound(message, [printable(str(it)) for it in details.get("suggestions") or ()])
    return _BY_CODE.get(details.get("code", ""), LineageError)(message)
