"""Schemas derived from the services' dataclasses: every response, and the order models."""

import ast
import inspect
import sys
from collections.abc import Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, reduce
from itertools import pairwise
from operator import or_
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AfterValidator, ConfigDict, Field, create_model

from schemas.base import Integer, Many, Number, Price, Schema, about, example, option
from services import odds
from services.arrays import Floats, Ints
from services.ordering.model import MODELS, ModelName, OrderModel

_WRITTEN_AS: dict[Any, Any] = {
    Floats: list[float],
    Ints: list[int],
    float: Number,
    dict[str, float]: dict[str, Number],
    int: Integer,
    odds.Price: Price,
}
_PUBLISHED: dict[type, tuple[str, ConfigDict]] = {}
_WARNINGS = "What to know about an answer that is still valid. Usually empty."


def publish(result: type, name: str, sample: dict[str, Any] | None = None) -> None:
    """Give a result's schema a name other than its class's. Generated clients use that name."""
    _PUBLISHED[result] = name, example(sample) if sample else ConfigDict()


def write_as(kind: Any, schema: Any) -> None:
    """Give a type a schema that cannot be derived from it."""
    _WRITTEN_AS[kind] = schema


def wire_type(kind: Any) -> Any:
    """The type that describes `kind` as JSON, and that reads such JSON back into it."""
    if kind in _WRITTEN_AS:
        return _WRITTEN_AS[kind]
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        shape, *notes = arguments[1:] if get_origin(arguments[1]) is list else arguments
        return Annotated[wire_type(shape), *notes] if notes else wire_type(shape)
    if origin in (Union, UnionType):
        return reduce(or_, map(wire_type, arguments))
    if origin in (list, Sequence):
        return Many[wire_type(arguments[0])]  # type: ignore[misc]
    if kind is OrderModel:
        models = reduce(or_, (_schema_of(MODELS[name]) for name in ModelName))
        build = AfterValidator(lambda read: MODELS[read.name](**vars(read)))
        return Annotated[models, Field(discriminator="name"), build]
    if isinstance(kind, type) and is_dataclass(kind):
        return Annotated[_schema_of(kind), AfterValidator(lambda read: kind(**vars(read)))]
    return kind


@cache
def _schema_of(result: type) -> type[Schema]:
    described, declared = {"warnings": _WARNINGS}, {}
    for base in filter(is_dataclass, reversed(result.__mro__)):
        described |= _attribute_docstrings(base.__module__)[base.__name__]
    for field in fields(result):
        default = field.default if field.default_factory is MISSING else field.default_factory
        words = described[field.name]
        declaration = about(words) if default is MISSING else option(default, words)
        declared[field.name] = wire_type(field.type), declaration
    name, config = _PUBLISHED.get(result, (result.__name__, ConfigDict()))
    if issubclass(result, OrderModel):
        name = f"{name}Model"
        declared["name"] = Literal[vars(result)["name"].value], about(described["name"])
    doc = inspect.getdoc(result)
    return create_model(name, __base__=Schema, __doc__=doc, __config__=config, **declared)  # type: ignore[call-overload, no-any-return]


@cache
def _attribute_docstrings(module: str) -> dict[str, dict[str, str]]:
    """For each class of the module, the string that follows each of its attributes."""
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {
        node.name: {
            ast.unparse(attribute.target): " ".join(ast.literal_eval(after.value).split())
            for attribute, after in pairwise(node.body)
            if isinstance(attribute, ast.AnnAssign) and isinstance(after, ast.Expr)
        }
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    }
