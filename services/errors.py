"""The one family of exceptions that booksum raises on purpose, and how one is put into words."""

from enum import StrEnum
from types import EllipsisType
from typing import ClassVar, Self

QUOTE_LENGTH = 80
Path = tuple[str | int, ...]
Value = bool | float | str | None


class ErrorCode(StrEnum):
    """Why a request, or one market of a batch, was refused."""

    INVALID_JSON = "invalid_json"
    UNAUTHORIZED = "unauthorized"
    NOT_FOUND = "not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    REQUEST_TIMEOUT = "request_timeout"
    TOO_LARGE = "too_large"
    UNSUPPORTED_ENCODING = "unsupported_encoding"
    INVALID_REQUEST = "invalid_request"
    INVALID_ODDS = "invalid_odds"
    INCOMPLETE_MARKET = "incomplete_market"
    OVERFULL_MARKET = "overfull_market"
    NO_SOLUTION = "no_solution"
    NOT_ESTIMABLE = "not_estimable"
    INVALID_FILE = "invalid_file"
    INTERNAL_ERROR = "internal_error"
    BUSY = "busy"
    WORKER_LOST = "worker_lost"


class BooksumError(Exception):
    """A request that has no trustworthy answer.

    `reason` is a stable word for programs. `path` leads from the arguments of the function that
    raises to the wrong `value`. `problem` says why it is wrong and what to do. It names no place,
    so that a caller can put the error inside a parent, or on a line of a file. It is a sentence
    of its own if it begins as one, and otherwise follows its subject and value.

    >>> error = InvalidOddsError("out_of_range", "and odds are at least 1.", "odds", 1, value=0.0)
    >>> error.within("events", 3).detail
    'events[3].odds[1] is 0, and odds are at least 1.'
    >>> error.words("Line 87")
    'Line 87 is 0, and odds are at least 1.'
    """

    code: ClassVar[ErrorCode]
    # A batch may hold a million of them.
    __slots__ = ("path", "problem", "reason", "value")

    def __init__(
        self, reason: str, problem: str, *path: str | int, value: Value | EllipsisType = ...
    ) -> None:
        self.reason, self.problem, self.path, self.value = reason, problem, path, value

    def __str__(self) -> str:
        return self.detail

    def within(self, *parent: str | int) -> Self:
        return type(self)(self.reason, self.problem, *parent, *self.path, value=self.value)

    def in_list(self, *parent: str | int) -> Self:
        """As `within`, for a list or its items. An error about a named option stays as it is."""
        return self if self.path and isinstance(self.path[0], str) else self.within(*parent)

    def words(self, subject: str) -> str:
        if self.is_sentence:
            return f"{subject}: {self.problem}" if subject else self.problem
        stated = "" if self.value is ... else f" is {quote(self.value)},"
        return f"{subject or 'The body'}{stated} {self.problem}"

    @property
    def detail(self) -> str:
        """The words, with the path as their subject."""
        path = self.path
        if self.is_sentence:
            # A sentence names its own fields, but not which of several objects it is about.
            ends = [i for i, part in enumerate(path[:-1], 1) if isinstance(part, int)]
            path = path[: max(ends, default=0)]
        return self.words(locate(*path))

    @property
    def pointer(self) -> str:
        """The path as a JSON Pointer."""
        parts = (shorten(str(part)).replace("~", "~0").replace("/", "~1") for part in self.path)
        return "".join(f"/{part}" for part in parts)

    @property
    def shown_value(self) -> Value:
        """The value as JSON can hold it."""
        if isinstance(self.value, str) or (isinstance(self.value, int) and abs(self.value) > 2**53):
            return shorten(str(self.value))
        return None if isinstance(self.value, EllipsisType) else self.value

    @property
    def is_sentence(self) -> bool:
        return not self.problem[0].islower()


class TooLargeError(BooksumError):
    code = ErrorCode.TOO_LARGE


class InvalidRequestError(BooksumError):
    code = ErrorCode.INVALID_REQUEST


class InvalidOddsError(BooksumError):
    code = ErrorCode.INVALID_ODDS


class IncompleteMarketError(BooksumError):
    code = ErrorCode.INCOMPLETE_MARKET


class OverfullMarketError(BooksumError):
    code = ErrorCode.OVERFULL_MARKET


class NoSolutionError(BooksumError):
    code = ErrorCode.NO_SOLUTION


class NotEstimableError(BooksumError):
    code = ErrorCode.NOT_ESTIMABLE


class InvalidFileError(BooksumError):
    code = ErrorCode.INVALID_FILE


def shorten(text: str) -> str:
    return text if len(text) <= QUOTE_LENGTH else text[: QUOTE_LENGTH - 1] + "…"


def quote(value: object) -> str:
    """A user's value as it should appear in a message.

    >>> print(quote(-110.0), quote("5/2"), quote(None), quote(True))
    -110 "5/2" null true
    """
    if isinstance(value, str):
        return f'"{shorten(value)}"'
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return shorten(str(value))


def locate(*path: str | int) -> str:
    """A path as people write it: tickets[0].positions."""
    parts = (f"[{part}]" if isinstance(part, int) else f".{shorten(part)}" for part in path)
    return "".join(parts).removeprefix(".")


def check_length(length: int, needed: int, of: str, *path: str | int) -> None:
    if length != needed:
        problem = f"has {length:,} entries, and needs one for each of {needed:,} {of}."
        raise InvalidRequestError("wrong_length", problem, *path)
