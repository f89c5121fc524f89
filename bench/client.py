"""A load client that does almost nothing, because it shares the cores with the servers: bytes out, bytes in."""

import asyncio
import socket
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from http.client import HTTPResponse
from time import perf_counter
from typing import NamedTuple, Self
from urllib.parse import urlsplit

_ATTEMPTS = 200
_RETRY_SECONDS = 0.05
_IDLE_SECONDS = 3
"""The server closes a connection that is idle for little longer, maybe just as a request is sent."""


class BenchError(Exception):
    """A measurement that cannot be trusted, with the reason."""


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float


class Address:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        if parts.scheme != "http" or not parts.hostname:
            raise BenchError(f"expected an address like http://127.0.0.1:5000, got {url!r}")
        self.host, self.port, self._prefix = parts.hostname, parts.port or 80, parts.path.rstrip("/")

    def get(self, path: str) -> bytes:
        return f"GET {self._prefix}{path} HTTP/1.1\r\nHost: {self.host}:{self.port}\r\n\r\n".encode()

    def post(self, path: str, body: bytes) -> bytes:
        head = (
            f"POST {self._prefix}{path} HTTP/1.1\r\nHost: {self.host}:{self.port}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        return head.encode() + body


class Connection:
    """One keep-alive HTTP/1.1 connection."""

    def __init__(self, address: Address) -> None:
        self._address = address

    async def __aenter__(self) -> Self:
        self._reader, self._writer = await asyncio.open_connection(self._address.host, self._address.port, limit=2**22)
        self._used = perf_counter()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._writer.close()

    async def ask(self, request: bytes) -> Reply:
        """Timed from the first byte sent to the last byte read."""
        if self._reader.at_eof() or perf_counter() > self._used + _IDLE_SECONDS:
            await self.__aexit__()
            await self.__aenter__()
        started = perf_counter()
        self._writer.write(request)
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        if b"\r\ntransfer-encoding: chunked" in head:
            body = await self._read_chunks()
        else:
            length = head.partition(b"\r\ncontent-length:")[2].partition(b"\r\n")[0]
            body = await self._reader.readexactly(int(length or 0))
        self._used = perf_counter()
        return Reply(int(head[9:12]), body, self._used - started)

    async def _read_chunks(self) -> bytes:
        chunks = []
        while size := int(await self._reader.readline(), 16):
            chunks.append((await self._reader.readexactly(size + 2))[:-2])
        await self._reader.readline()
        return b"".join(chunks)


async def ask(address: Address, request: bytes) -> Reply:
    async with Connection(address) as connection:
        return await connection.ask(request)


def ask_blocking(address: Address, request: bytes) -> Reply:
    """For a thread. It reads a large answer without holding the interpreter, so other requests are timed truly."""
    with socket.create_connection((address.host, address.port)) as connection:
        started = perf_counter()
        connection.sendall(request)
        with HTTPResponse(connection) as response:
            response.begin()
            return Reply(response.status, response.read(), perf_counter() - started)


@dataclass
class Sent:
    acknowledgements: list[float] = field(default_factory=list)
    retries: int = 0


async def send(address: Address, groups: Iterable[Sequence[bytes]], clients: int) -> Sent:
    """Sends as fast as the server takes them. The requests of one group go in order, on one connection."""
    sent = Sent()
    waiting = iter(groups)

    async def work() -> None:
        async with Connection(address) as connection:
            for group in waiting:
                for request in group:
                    await _deliver(connection, request, sent)

    workers = [asyncio.create_task(work()) for _ in range(clients)]
    try:
        await asyncio.gather(*workers)
    finally:  # After a failure, the others must not go on sending into the next measurement.
        for worker in workers:
            worker.cancel()
    return sent


async def send_steadily(address: Address, requests: Iterable[bytes], per_second: int) -> Sent:
    """Sends on a clock, opening connections as needed, so that a stall delays every request that falls into it."""
    sent = Sent()
    idle: list[Connection] = []

    async def deliver(request: bytes) -> None:
        connection = idle.pop() if idle else await Connection(address).__aenter__()
        await _deliver(connection, request, sent)
        idle.append(connection)

    deliveries = []
    for request in requests:
        deliveries.append(asyncio.create_task(deliver(request)))
        await asyncio.sleep(1 / per_second)
    await asyncio.gather(*deliveries)
    for connection in idle:
        await connection.__aexit__()
    return sent


async def _deliver(connection: Connection, request: bytes, sent: Sent) -> None:
    """Retries as a producer would. The time that retries take counts towards the acknowledgement."""
    started = perf_counter()
    for _ in range(_ATTEMPTS):
        reply = await connection.ask(request)
        if reply.status < 300:
            sent.acknowledgements.append(perf_counter() - started)
            return
        if reply.status < 500 and reply.status != 429:
            break
        sent.retries += 1
        await asyncio.sleep(_RETRY_SECONDS)
    raise BenchError(f"an event was refused with {reply.status}: {reply.body[:300]!r}")
