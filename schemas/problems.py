"""Errors, as RFC 9457 problem details."""

from schemas.base import Schema, about
from services.errors import ErrorCode, Value


class FieldError(Schema):
    """One wrong value."""

    pointer: str = about("A JSON Pointer to the value in the request.")
    detail: str = about("What is wrong with it.")
    reason: str = about("A stable word for the fault, for a client that words it itself.")
    value: Value = about("The wrong value, if it is a single one. Long text is cut short.")


class Problem(Schema):
    """The body of every error."""

    type: str = about("The code as a URI: `urn:booksum:error:<code>`.")
    title: str = about("The code in words.")
    status: int = about("The HTTP status.")
    code: ErrorCode = about("The kind of error, for programs.")
    detail: str = about("Which value is wrong, why, and what to do.")
    errors: list[FieldError] = about("The wrong values, at most 20.")
