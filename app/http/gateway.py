"""Serve an operation: check the caller, read the body, and run it here or in a worker."""

import asyncio

from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from app.http.keys import ApiKeys
from app.http.operation import Call, Operation
from app.http.problems import RefusalError, problem_reply
from app.settings import Settings
from app.workers.pool import WorkerPool
from app.workers.relay import EVENT_STREAM, Relay
from services.errors import BooksumError, ErrorCode
from services.job import Job, OverAllowanceError

# The serving process parses no longer body, and does no more work, than these: about 10 ms.
_LIGHT_BYTES, _LIGHT_ALLOWANCE = 32 * 1024, 1_000_000


class Gateway:
    def __init__(self, settings: Settings, pool: WorkerPool) -> None:
        self.keys, self._pool = ApiKeys(settings.api_keys), pool
        self._limits, self._timeout = settings.limits, settings.client_timeout
        self._light_bytes = min(_LIGHT_BYTES, self._limits.max_body_bytes)

    async def serve(self, operation: Operation, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._serve(operation, scope, receive, send)
        except (RefusalError, BooksumError) as error:
            await problem_reply(error).send(send)
        except ClientDisconnect:
            pass

    async def _serve(
        self, operation: Operation, scope: Scope, receive: Receive, send: Send
    ) -> None:
        headers = dict(scope["headers"])
        self.keys.check(headers.get(b"authorization", b""))
        self._check_size(int(headers.get(b"content-length", 0)))
        call = Call(operation.path, scope["query_string"], headers.get(b"content-type", b""))
        body: list[bytes] = []
        size, more = 0, True
        while more and size <= self._light_bytes:
            size, more = _append(body, size, await receive())
        if size <= self._light_bytes and not operation.heavy:
            try:
                reply = operation.run(call, b"".join(body), Job(self._limits, _LIGHT_ALLOWANCE))
            except OverAllowanceError:
                pass
            else:
                await reply.send(send)
                return
        self._check_size(size)
        with self._pool.place():
            await self._read_rest(body, size, more, receive)
            stream = operation.streams and EVENT_STREAM in headers.get(b"accept", b"")
            relay = Relay(self._pool, send, stream, self._timeout)
            await relay.run((call, self._limits), body, receive)

    async def _read_rest(self, body: list[bytes], size: int, more: bool, receive: Receive) -> None:
        while more:
            try:
                async with asyncio.timeout(self._timeout):
                    size, more = _append(body, size, await receive())
            except TimeoutError:
                detail = f"The body stopped arriving for {self._timeout:g} seconds."
                raise RefusalError(ErrorCode.REQUEST_TIMEOUT, detail) from None
            self._check_size(size)

    def _check_size(self, size: int) -> None:
        self._limits.check("max_body_bytes", size, "bytes or more in its body")


def _append(body: list[bytes], size: int, message: Message) -> tuple[int, bool]:
    """Add a received piece; return the new size, and whether more is to come."""
    if message["type"] == "http.disconnect":
        raise ClientDisconnect
    body.append(message.get("body", b""))
    return size + len(body[-1]), message.get("more_body", False)
