"""The one place where an exception becomes an error response."""

import logging
from collections.abc import Sequence

from app.http.replies import PROBLEM, Headers, Reply, to_json
from services.errors import BooksumError, ErrorCode

MOST_ERRORS = 20
_STATUS = {
    ErrorCode.INVALID_JSON: 400,
    ErrorCode.UNAUTHORIZED: 401,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.METHOD_NOT_ALLOWED: 405,
    ErrorCode.REQUEST_TIMEOUT: 408,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.UNSUPPORTED_ENCODING: 415,
    ErrorCode.INTERNAL_ERROR: 500,
    ErrorCode.BUSY: 503,
    ErrorCode.WORKER_LOST: 503,
}
_HEADERS: dict[ErrorCode, Headers] = {
    ErrorCode.UNAUTHORIZED: [(b"www-authenticate", b"Bearer")],
    ErrorCode.REQUEST_TIMEOUT: [(b"connection", b"close")],
    ErrorCode.UNSUPPORTED_ENCODING: [(b"accept-encoding", b"gzip")],
    ErrorCode.BUSY: [(b"retry-after", b"2")],
    ErrorCode.WORKER_LOST: [(b"retry-after", b"2")],
}


class RefusalError(Exception):
    """An error of the HTTP layer, which may be about several fields."""

    def __init__(
        self,
        code: ErrorCode,
        detail: str,
        causes: Sequence[BooksumError] = (),
        headers: Headers = (),
    ) -> None:
        super().__init__(detail)
        self.code, self.detail, self.causes, self.headers = code, detail, causes, headers


def problem_reply(error: Exception) -> Reply:
    if isinstance(error, RefusalError):
        refusal = error
    elif isinstance(error, BooksumError):
        refusal = RefusalError(error.code, error.detail, [error])
    else:
        logging.getLogger("booksum").error("A request failed unexpectedly", exc_info=error)
        detail = "booksum has a fault, and the service's log has the details. Please report it."
        refusal = RefusalError(ErrorCode.INTERNAL_ERROR, detail)
    status = _STATUS.get(refusal.code, 422)
    body = {
        "type": f"urn:booksum:error:{refusal.code}",
        "title": refusal.code.replace("_", " ").capitalize().replace("json", "JSON"),
        "status": status,
        "code": refusal.code,
        "detail": refusal.detail,
        "errors": [
            {"pointer": c.pointer, "detail": c.detail, "reason": c.reason, "value": c.shown_value}
            for c in refusal.causes
        ],
    }
    headers = [*_HEADERS.get(refusal.code, ()), *refusal.headers]
    return Reply(to_json(body), PROBLEM, status, headers)
