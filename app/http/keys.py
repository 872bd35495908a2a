"""Optional API keys."""

from collections.abc import Sequence
from hmac import compare_digest

from app.http.problems import RefusalError
from services.errors import ErrorCode


class ApiKeys:
    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = [key.encode() for key in keys]

    def check(self, authorization: bytes) -> None:
        """With no keys configured, everyone is let in."""
        if not self._keys:
            return
        scheme, _, offered = authorization.partition(b" ")
        known = any(compare_digest(offered.strip(), key) for key in self._keys)
        if not (known and scheme.lower() == b"bearer"):
            raise RefusalError(
                ErrorCode.UNAUTHORIZED,
                'This service needs one of its API keys, as "Authorization: Bearer <key>".',
            )
