"""What all schemas share: strict scalar types, and helpers for fields."""

from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    Strict,
    WithJsonSchema,
)
from pydantic_core import core_schema

from services.errors import InvalidRequestError
from services.margins import Terms
from services.odds import PriceRows, gather_rows

_T = TypeVar("_T")
LARGEST_INDEX = 1_000_000
_TERMS = Terms()
# Where a default depends on the request, its usual value asks for nothing either.
_USUAL = {"format": "decimal", "method": "basic", "min_booksum": 0.9, "max_booksum": 2}


def either(message: str, *choices: core_schema.CoreSchema) -> GetPydanticSchema:
    """A union that fails with one plain message, and not with one for each of its members."""
    union = core_schema.union_schema(
        list(choices),
        mode="left_to_right",
        custom_error_type="wrong_type",
        custom_error_message=message,
    )
    return GetPydanticSchema(lambda *_: core_schema.nullable_schema(dict(union)))


def whole_number(lowest: int, highest: int = LARGEST_INDEX) -> core_schema.CoreSchema:
    """Also written 2.0, as a data frame with gaps writes it."""
    return core_schema.float_schema(strict=True, ge=lowest, le=highest, multiple_of=1)


def integer_or_null(lowest: int) -> WithJsonSchema:
    integer = {"type": "integer", "minimum": lowest, "maximum": LARGEST_INDEX}
    return WithJsonSchema({"anyOf": [integer, {"type": "null"}]})


# Outside strict mode, pydantic reads true as 1 and "2" as 2.
Number = Annotated[float, Strict()]
Integer = Annotated[int, Strict()]
Flag = Annotated[bool, Strict()]
Index = Annotated[int, Strict(), Field(ge=0, le=LARGEST_INDEX)]
# A list of a million wrong values gives one error, not a million.
Many = Annotated[list[_T], Field(fail_fast=True)]
Some = Annotated[list[_T], Field(fail_fast=True, min_length=1)]
Price = Annotated[
    float | str | None,
    either(
        "Input should be a finite number, a string, or null",
        core_schema.float_schema(strict=True, allow_inf_nan=False),
        core_schema.str_schema(strict=True),
    ),
]
# Held as arrays, since as Python lists the prices take more memory than all that follows.
if TYPE_CHECKING:
    MarketPrices = PriceRows
else:
    MarketPrices = Annotated[Some[Many[Price]], AfterValidator(gather_rows)]


def about(description: str, **constraints: Any) -> Any:
    """A field that is always there."""
    return Field(description=description, **constraints)


def option(default: Any, description: str, **constraints: Any) -> Any:
    """An optional field, with its default or a function that makes it."""
    source = {"default_factory" if callable(default) else "default": default}
    return Field(description=description, **source, **constraints)


def example(body: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def terms(self) -> Terms:
        """Those of the terms of a market that this request has fields for."""
        return Terms._make(map(vars(self).get, Terms._fields, _TERMS))

    def refuse_ignored(self, names: str, reason: str) -> None:
        """Refuse those of these options that are not at their default."""
        for name in names.split():
            value, default = getattr(self, name), type(self).model_fields[name].default
            given = tuple(value) if isinstance(value, list) else value
            if given not in (default, _USUAL.get(name, default)):
                problem = f"has no effect {reason}. Leave it out."
                raise InvalidRequestError("no_effect", problem, name)
