"""Reading a request's body, within limits of size, time and memory."""

import asyncio
import gzip
import io
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from app.http.problems import RefusalError
from app.settings import Settings
from services.errors import ErrorCode, InvalidRequestError, quote
from services.job import check_limit, current_limits

# Bodies this short are read even when the memory for long ones is used up.
_SHORT_BYTES = 64 * 1024
_TICK_SECONDS = 0.1


class Body:
    """Held in pieces, since joining a long one would stall the event loop."""

    __slots__ = ("pieces", "size")

    def __init__(self) -> None:
        self.pieces: deque[bytes] = deque()
        self.size = 0

    def hand_over(self) -> Iterator[bytes]:
        """Each piece is let go as it is taken, so that two processes do not hold the body."""
        while self.pieces:
            yield self.pieces.popleft()


class _Watchdog:
    """Cancels late tasks, from one timer. A timer for each would add 3% to the time of a /shin."""

    def __init__(self) -> None:
        self.deadlines: dict[asyncio.Task[object], float] = {}
        self._loop: asyncio.AbstractEventLoop | None = None

    def watch(self, task: asyncio.Task[object], deadline: float) -> None:
        self.deadlines[task] = deadline
        if self._loop is not task.get_loop():
            self._loop = task.get_loop()
            self._loop.call_later(_TICK_SECONDS, self._sweep)

    def _sweep(self) -> None:
        self._loop = None
        for task, deadline in list(self.deadlines.items()):
            if deadline < monotonic():
                del self.deadlines[task]
                task.cancel()
            else:
                self.watch(task, deadline)


class Intake:
    """A body takes no place in the queue while it arrives, so slow uploads shut nobody out."""

    def __init__(self, settings: Settings) -> None:
        self._limits, self._pause = settings.limits, settings.client_timeout
        self._least_rate, self._watchdog = settings.min_upload_rate, _Watchdog()
        self._room = (settings.heavy_workers + settings.queue_size) * self._limits.max_body_bytes

    def check_size(self, size: int) -> None:
        self._limits.check("max_body_bytes", size, "bytes or more in its body")

    async def read(self, receive: Receive) -> Body:
        body, more, started = Body(), True, monotonic()
        reader = asyncio.current_task()
        assert reader
        try:
            while more:
                on_schedule = min(monotonic(), started + body.size / self._least_rate)
                self._watchdog.watch(reader, on_schedule + self._pause)
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ClientDisconnect
                piece, more = message.get("body", b""), message.get("more_body", False)
                body.pieces.append(piece)
                body.size, self._room = body.size + len(piece), self._room - len(piece)
                if body.size > self._limits.max_body_bytes:
                    self.check_size(body.size)
                if self._room < 0 and body.size > _SHORT_BYTES:
                    detail = "Too many long bodies are arriving or waiting. Try again shortly."
                    raise RefusalError(ErrorCode.BUSY, detail)
        except asyncio.CancelledError:
            if reader in self._watchdog.deadlines:
                raise
            reader.uncancel()
            detail = (
                f"The body stopped arriving for {self._pause:g} seconds, or fell that far behind "
                f"{self._least_rate:,} bytes a second."
            )
            raise RefusalError(ErrorCode.REQUEST_TIMEOUT, detail) from None
        finally:
            self._room += body.size
            self._watchdog.deadlines.pop(reader, None)
        return body

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        """Count a body that is waiting for a worker, or being worked on."""
        self._room -= size
        try:
            yield
        finally:
            self._room += size


def is_gzip(content_encoding: bytes) -> bool:
    name = content_encoding.decode("latin-1").strip().lower()
    if name not in ("gzip", "x-gzip", "identity", ""):
        detail = f"Content-Encoding is {quote(name)}. Send the body as it is, or with gzip."
        raise RefusalError(ErrorCode.UNSUPPORTED_ENCODING, detail)
    return name.endswith("gzip")


def gunzip(body: bytes) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(body)).read(current_limits().max_body_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        problem = f"Content-Encoding is gzip, but the body cannot be unpacked: {error}."
        raise InvalidRequestError("invalid_gzip", problem) from None
    check_limit("max_body_bytes", len(unpacked), "bytes or more in its body, once unpacked")
    return unpacked
