"""An operation: a plain function from a validated request to a result.

It is no coroutine and knows nothing of the connection, so the same function runs in the serving
process when its work is light and in a worker process when it is not.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, get_type_hints
from urllib.parse import parse_qsl

from app.http.bodies import gunzip
from app.http.multipart import read_parts
from app.http.problems import problem_reply
from app.http.replies import Reply, to_json
from app.http.validation import Validator
from schemas.responses import wire_type
from services.errors import InvalidRequestError, quote
from services.job import JOB, Job, OverAllowanceError

_Handler = TypeVar("_Handler", bound=Callable[..., object])


def heavy(handler: _Handler) -> _Handler:
    """Always run this in a worker. Any other handler counts its work with `services.job.spend`."""
    vars(handler)["heavy"] = True
    return handler


def streams_progress(handler: _Handler) -> _Handler:
    """Send this one's progress as server-sent events, to a client that accepts them."""
    vars(handler)["streams"] = True
    return handler


class Call(NamedTuple):
    """What an operation needs of a request, besides its body."""

    path: str
    query: bytes
    content_type: bytes
    gzipped: bool = False


class Operation:
    """`handler(body)` or `handler(body, query)` returns a result, or else a whole `Reply`."""

    def __init__(self, path: str, handler: Callable[..., object]) -> None:
        hints: dict[str, Any] = get_type_hints(handler, include_extras=True)
        self.path, self.handler, self.result = path, handler, hints["return"]
        self.body = Validator(wire_type(hints["body"]))
        self.query = Validator(hints["query"]) if "query" in hints else None
        self.takes_files = "files" in self.body.fields
        self.heavy, self.streams = hasattr(handler, "heavy"), hasattr(handler, "streams")

    def run(self, call: Call, body: bytes, job: Job) -> Reply:
        outside = JOB.set(job)
        try:
            body = gunzip(body) if call.gzipped else body
            if self.takes_files:
                request = self.body.read_fields(read_parts(call.content_type, body))
            else:
                request = self.body.read_json(body)
            # Nothing else holds a long body, and the work can use its memory.
            del body
            result = self.handler(request, *self._read_query(call.query))
            return result if isinstance(result, Reply) else Reply(to_json(result))
        except OverAllowanceError:
            raise
        except Exception as error:
            return problem_reply(error)
        finally:
            JOB.reset(outside)

    def _read_query(self, query: bytes) -> tuple[object, ...]:
        if self.query:
            return (self.query.read_fields(parse_qsl(query.decode(errors="replace"))),)
        if query:
            raise InvalidRequestError(
                "no_effect",
                f"The query {quote(query.decode(errors='replace'))} would be ignored. "
                "This operation takes its options in the body.",
            )
        return ()
