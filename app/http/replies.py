"""A finished response, and how results and errors become one."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson
from starlette.types import Send

Headers = Sequence[tuple[bytes, bytes]]
JSON, PROBLEM = b"application/json", b"application/problem+json"


class Reply(NamedTuple):
    body: bytes
    media_type: bytes = JSON
    status: int = 200
    headers: Headers = ()

    async def start(self, send: Send, length: int) -> None:
        headers = [(b"content-type", self.media_type), (b"content-length", b"%d" % length)]
        headers += self.headers
        await send({"type": "http.response.start", "status": self.status, "headers": headers})

    async def send(self, send: Send) -> None:
        await self.start(send, len(self.body))
        await send({"type": "http.response.body", "body": self.body})


def to_json(payload: object) -> bytes:
    """Dataclasses and arrays are written directly. NaN, which marks "none" in arrays, is null."""
    return orjson.dumps(payload, option=orjson.OPT_SERIALIZE_NUMPY)
