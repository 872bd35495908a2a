"""Serve an operation: check the caller, read the body, and run it here or in a worker."""

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from app.http.bodies import Intake, is_gzip
from app.http.keys import ApiKeys
from app.http.operation import Call, Operation
from app.http.problems import RefusalError, problem_reply
from app.settings import Settings
from app.workers.pool import WorkerPool
from app.workers.relay import EVENT_STREAM, Relay
from services.errors import BooksumError
from services.job import Job, OverAllowanceError

# The serving process parses no longer body, and does no more work, than these: about 10 ms.
LIGHT_BYTES, LIGHT_ALLOWANCE = 32 * 1024, 1_000_000


class Gateway:
    def __init__(self, settings: Settings, pool: WorkerPool) -> None:
        self.keys, self._intake, self._pool = ApiKeys(settings.api_keys), Intake(settings), pool
        self._limits, self._timeout = settings.limits, settings.client_timeout

    async def serve(self, operation: Operation, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        try:
            self.keys.check(headers.get(b"authorization", b""))
            gzipped = b"content-encoding" in headers and is_gzip(headers[b"content-encoding"])
            content_type = headers.get(b"content-type", b"")
            call = Call(operation.path, scope["query_string"], content_type, gzipped)
            declared = int(headers.get(b"content-length", 0))
            if declared > LIGHT_BYTES:
                self._intake.check_size(declared)
                self._pool.check_room()
            body = await self._intake.read(receive)
            if body.size <= LIGHT_BYTES and not (operation.heavy or gzipped):
                try:
                    job = Job(self._limits, LIGHT_ALLOWANCE)
                    reply = operation.run(call, b"".join(body.pieces), job)
                except OverAllowanceError:
                    pass
                else:
                    await reply.send(send)
                    return
            with self._pool.place(), self._intake.holding(body.size):
                stream = operation.streams and EVENT_STREAM in headers.get(b"accept", b"")
                relay = Relay(self._pool, send, stream, self._timeout)
                await relay.run(call, self._limits, body, receive)
        except (RefusalError, BooksumError) as error:
            await problem_reply(error).send(send)
        except ClientDisconnect:
            pass
