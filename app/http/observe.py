"""Give each request an ID, a line in the access log and a place in the metrics."""

import os
import re
from collections.abc import Awaitable, Collection
from itertools import count
from secrets import token_hex
from time import perf_counter, time

import orjson
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.metrics import Metrics
from app.http.prefix import route_path

_SAFE_ID = re.compile(rb"[\w.:=+/-]{1,128}")
# As nginx records a request whose client left before the answer.
_CLIENT_LEFT = 499
_STANDARD_OUTPUT = 1


class Observe:
    def __init__(self, app: ASGIApp, metrics: Metrics, paths: Collection[str], log: bool) -> None:
        self._app, self._metrics, self._paths, self._log = app, metrics, paths, log
        self._new_id, self._serial = token_hex(8).encode() + b"-%x", count()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, path = perf_counter(), _CLIENT_LEFT, route_path(scope)
        request_id = dict(scope["headers"]).get(b"x-request-id")
        if not (request_id and _SAFE_ID.fullmatch(request_id)):
            request_id = self._new_id % next(self._serial)

        def send_with_id(message: Message) -> Awaitable[None]:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            return send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            seconds = perf_counter() - started
            # Unknown paths share one label, or a scan would grow the metrics without end.
            self._metrics.record(path if path in self._paths else "other", status, seconds)
            if self._log:
                _write_line(scope, path, request_id, status, seconds)


def _write_line(scope: Scope, path: str, request_id: bytes, status: int, seconds: float) -> None:
    client = scope.get("client")
    entry = {
        "time": time(),
        "request_id": request_id.decode(),
        "client": client and client[0],
        "method": scope["method"],
        "path": path[:200],
        "status": status,
        "duration_ms": int(seconds * 1e6) / 1e3,
    }
    # One write for each line, so that the lines of several processes do not mix.
    try:
        os.write(_STANDARD_OUTPUT, orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE))
    except OSError:
        return
