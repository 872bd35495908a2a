"""Carry a heavy request to a worker, and its progress and reply back to the client."""

import asyncio

from starlette.types import Receive, Send

from app.http.bodies import Body
from app.http.problems import problem_reply
from app.http.replies import Reply, to_json
from app.workers.frames import Update
from app.workers.pool import Worker, WorkerPool
from services.errors import TooLargeError
from services.job import Limits

EVENT_STREAM = b"text/event-stream"
_STREAM_HEADERS = [
    (b"content-type", EVENT_STREAM),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),
]


class Relay:
    """With `stream`, the first progress update turns the response into server-sent events."""

    def __init__(self, pool: WorkerPool, send: Send, stream: bool, client_timeout: float) -> None:
        self._pool, self._send, self._timeout = pool, send, client_timeout
        self._wants_events, self._sending_events, self._sending_reply = stream, False, False

    async def run(self, call: object, limits: Limits, body: Body, receive: Receive) -> None:
        """The body is already read, so the next thing to be received is the client's leaving."""
        work, leaving = (
            asyncio.create_task(self._answer(call, limits, body)),
            asyncio.ensure_future(receive()),
        )
        try:
            await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            work.cancel()
            leaving.cancel()
            await asyncio.wait([work, leaving])
        if not work.cancelled():
            work.result()

    async def _answer(self, call: object, limits: Limits, body: Body) -> None:
        try:
            await self._exchange(call, limits, body)
        except TimeoutError:
            return
        except Exception as error:
            if self._sending_reply:
                # Too late for an error. Stopping short of the length tells the client.
                return
            if not self._sending_events:
                raise
            await self._write(b"event: error\ndata: " + problem_reply(error).body)
        await self._write(b"\n\n" if self._sending_events else b"", more=False)

    async def _exchange(self, call: object, limits: Limits, body: Body) -> None:
        async with self._pool.worker() as worker:
            message, left = await self._ask(worker, call, limits, body)
            self._sending_reply = True
            if self._sending_events:
                event = b"result" if message.status == 200 else b"error"
                await self._write(b"event: %s\ndata: " % event)
            else:
                await message.start(self._send, left)
            while left:
                piece = await worker.read_piece(left)
                left -= len(piece)
                await self._write(piece)

    async def _ask(
        self, worker: Worker, call: object, limits: Limits, body: Body
    ) -> tuple[Reply, int]:
        """The head of the reply, and the size of its body."""
        try:
            async with asyncio.timeout(limits.max_seconds) as limit:
                await worker.ask((call, limits), body)
                message, size = await worker.read_head()
                while isinstance(message, Update):
                    await self._report(message)
                    message, size = await worker.read_head()
        except TimeoutError:
            if not limit.expired():
                raise
            problem = (
                f"The work was stopped at the limit max_seconds, which is {limits.max_seconds:,}. "
                "Ask for less at once, or for a simpler model."
            )
            raise TooLargeError("max_seconds", problem) from None
        return message, size

    async def _report(self, update: Update) -> None:
        if not self._wants_events:
            return
        if not self._sending_events:
            self._sending_events = True
            start = {"type": "http.response.start", "status": 200, "headers": [*_STREAM_HEADERS]}
            await self._send(start)
        await self._write(b"event: progress\ndata: %s\n\n" % to_json(update._asdict()))

    async def _write(self, piece: bytes, more: bool = True) -> None:
        # A client that stops reading must not keep a worker.
        async with asyncio.timeout(self._timeout):
            await self._send({"type": "http.response.body", "body": piece, "more_body": more})
