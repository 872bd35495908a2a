"""Requests to draw a result."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import Discriminator, GetPydanticSchema, Tag

from schemas.base import Schema, option
from services.calibration.results import Calibration
from services.races.study import RaceStudy
from services.records.results import RecordStudy
from services.sources.results import SourceComparison

# Each kind of result is known by a field that no other has.
_TAGS = ("reports", "sources", "models", "roi")


def _find_tag(body: Any) -> str | None:
    return next((tag for tag in _TAGS if tag in body), None) if isinstance(body, dict) else None


Drawable = Annotated[
    Annotated[Calibration, Tag("reports")]
    | Annotated[SourceComparison, Tag("sources")]
    | Annotated[RaceStudy, Tag("models")]
    | Annotated[RecordStudy, Tag("roi")],
    Discriminator(
        _find_tag,
        custom_error_type="not_drawable",
        custom_error_message="Input should be the whole response of a /calibrate operation",
    ),
    # Without a tag in the body, clients can only try each kind in turn.
    GetPydanticSchema(
        get_pydantic_json_schema=lambda schema, handler: {"anyOf": handler(schema)["oneOf"]}
    ),
]


class ImageFormat(StrEnum):
    """A kind of image file."""

    SVG = "svg"
    PNG = "png"


class PlotQuery(Schema):
    format: ImageFormat = option(ImageFormat.SVG, "The kind of image.")
