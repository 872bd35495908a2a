"""From the bytes of a JSON body, or from form and query fields, to a validated request."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails, from_json

from app.http.problems import MOST_ERRORS, RefusalError
from services.errors import ErrorCode, InvalidRequestError, quote, shorten
from services.job import check_limit, current_limits

_MOST_ERRORS_READ = 100_000
_NOT_PUNCTUATION = bytes(range(256)).translate(None, b',:[]{"')
# The schemas that the objects at one place in a request may have.
Models = tuple[type[BaseModel], ...]


class Validator:
    def __init__(self, schema: Any) -> None:
        self.schema, self._models = schema, _models_in(schema)
        self.fields, self._validator = _fields_of(self._models), TypeAdapter(schema).validator

    def read_json(self, body: bytes) -> object:
        # A value takes at least a byte, so only a long body can hold too many for memory.
        if len(body) > current_limits().max_values:
            _check_counts(body)
        body = body.removeprefix(BOM_UTF8)
        try:
            return self._validator.validate_json(body)
        except ValidationError as error:
            problems = _problems_in(error)
        if all(problem["input"] is not None for problem in problems):
            raise refusal(problems, self._models)
        given = from_json(body)
        _drop_null_options(given, self._models)
        return self._read(given)

    def read_fields(self, pairs: Iterable[tuple[str, object]]) -> object:
        """A list is a repeated field. An empty field was left blank, so it is not given."""
        repeats: dict[str, list[object]] = {}
        for name, value in pairs:
            if value != "":
                repeats.setdefault(name, []).append(value)
        lists = {n for n, field in self.fields.items() if get_origin(field.annotation) is list}
        for name, values in repeats.items():
            if len(values) > 1 and name in self.fields and name not in lists:
                problem = f"is given {len(values)} times. Give it once."
                raise InvalidRequestError("repeated", problem, name)
        given = {name: values if name in lists else values[0] for name, values in repeats.items()}
        return self._read(given, strict=False)

    def _read(self, given: object, strict: bool | None = None) -> object:
        try:
            return self._validator.validate_python(given, strict=strict)
        except ValidationError as error:
            raise refusal(_problems_in(error), self._models) from None


def _check_counts(body: bytes) -> None:
    """Count by the punctuation, so that a refusal need not wait for parsing."""
    marks, advice = body.translate(None, _NOT_PUNCTUATION), "Split it into several requests."
    # An unknown field costs as much memory, in its error, as about ten values.
    values = len(marks.translate(None, b']"')) + 8 * marks.count(b'"":')
    check_limit("max_values", values, "JSON values", advice=advice)
    check_limit("max_markets", marks.count(b"],[") + 1, "markets", "odds", advice=advice)


def _models_in(kind: Any) -> Models:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return (kind,)
    return tuple(model for inner in get_args(kind) for model in _models_in(inner))


@cache
def _fields_of(models: Models) -> dict[str, FieldInfo]:
    return {name: field for model in models for name, field in model.model_fields.items()}


@cache
def _models_at(models: Models, name: str) -> Models:
    return _models_in(_fields_of(models)[name].annotation)


def _drop_null_options(given: object, models: Models) -> None:
    """A null option means its default, at any depth, since generated clients send that."""
    if isinstance(given, list):
        for item in given:
            _drop_null_options(item, models)
    elif isinstance(given, dict):
        fields = _fields_of(models)
        for name in given.keys() & fields.keys():
            if given[name] is None and not fields[name].is_required():
                del given[name]
            elif inner := _models_at(models, name):
                _drop_null_options(given[name], inner)


def _problems_in(error: ValidationError) -> list[ErrorDetails]:
    if error.error_count() > _MOST_ERRORS_READ:
        detail = f"The request has {error.error_count():,} wrong or unknown fields."
        raise RefusalError(ErrorCode.INVALID_REQUEST, detail)
    return error.errors(include_url=False)


def refusal(problems: Sequence[ErrorDetails], models: Models = ()) -> RefusalError:
    if problems[0]["type"] == "json_invalid":
        reason = problems[0]["msg"].removeprefix("Invalid JSON: ")
        return RefusalError(ErrorCode.INVALID_JSON, f"The body is not JSON: {reason}.")
    causes = [_explain(problem, models) for problem in problems[:MOST_ERRORS]]
    more = f" There are {len(problems)} errors in all." if len(problems) > 1 else ""
    return RefusalError(ErrorCode.INVALID_REQUEST, causes[0].detail + more, causes)


def _explain(problem: ErrorDetails, models: Models) -> InvalidRequestError:
    kind, value, path, siblings = problem["type"], problem["input"], [], {}
    chosen = False
    for part in problem["loc"]:
        if isinstance(part, str) and len(models) > 1 and not chosen:
            # pydantic puts a union's tag in the path, where the request has nothing.
            chosen = True
            continue
        path.append(part)
        if isinstance(part, str):
            siblings, chosen = _fields_of(models), False
            models = _models_at(models, part) if part in siblings else ()
    if kind == "missing":
        return InvalidRequestError("required", "is required.", *path)
    if kind == "extra_forbidden":
        near = get_close_matches(shorten(str(path[-1])), siblings, 1, 0.7)
        advice = "".join(f" Did you mean {name}?" for name in near)
        return InvalidRequestError("unknown_field", f"is not a field here.{advice}", *path)
    rule = problem["msg"].removeprefix("Value error, ").replace(" after validation", "")
    rule = "it " + rule.partition(" ")[2] if rule[0].isupper() else rule
    if len(models) > 1 and not chosen and kind != "value_error" and "name" in _fields_of(models):
        names = (get_args(model.model_fields["name"].annotation)[0] for model in models)
        rule = f"it should be an object whose name is one of {', '.join(map(quote, names))}"
    elif kind == "is_instance_of":
        rule = "that is text, not a file. With curl, put @ before its name"
    if isinstance(value, bool | int | float | str | None):
        return InvalidRequestError(kind, f"and {rule}.", *path, value=value)
    return InvalidRequestError(kind, f"is {_describe(value)}, and {rule}.", *path)


def _describe(value: object) -> str:
    if isinstance(value, list):
        return "a list" if value else "an empty list"
    return "an object" if isinstance(value, dict) else "a file"
