"""A response whose body is worked out piece by piece in the query threads."""

import threading
from collections.abc import AsyncIterator, Generator, Mapping

from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from graph_lineage.api.http import queue_of


class QueuedStreamingResponse(StreamingResponse):
    """Closes its generator, also when the client leaves early."""

    def __init__(self, request: Request, chunks: Generator[bytes], headers: Mapping[str, str], media_type: str) -> None:
        self._queue, self._chunks = queue_of(request), chunks
        self._running = threading.Lock()
        super().__init__(self._body(), headers=headers, media_type=media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await self._queue.resume(self._close)

    async def _body(self) -> AsyncIterator[bytes]:
        while chunk := await self._queue.resume(self._next):
            yield chunk

    def _next(self) -> bytes:
        with self._running:
            return next(self._chunks, b"")

    def _close(self) -> None:
        with self._running:
            self._chunks.close()
