"""Multipart uploads. Options are form fields, and a list is a repeated field."""

from encodings import normalize_encoding
from typing import Annotated, Any, Self

from charset_normalizer.utils import iana_name
from pydantic import GetPydanticSchema, WithJsonSchema, field_validator, model_validator
from pydantic_core import core_schema

from schemas.base import Many, Schema, about, example, option
from schemas.calibration import OddsStudyOptions
from schemas.margins import BookRequest
from schemas.options import Beta, Distinct, GrossMargin, MarginMethod
from schemas.races import RaceFitOptions
from services.job import current_limits
from services.tables.dataset import Files
from services.tables.dates import DateOrder
from services.tables.numbers import DecimalMark
from services.tables.uploads import Upload

File = Annotated[
    Upload,
    GetPydanticSchema(lambda *_: core_schema.is_instance_schema(Upload)),
    WithJsonSchema({"type": "string", "format": "binary"}),
]


def _name(description: str) -> Any:
    return option("", description, max_length=200)


def _names(description: str, default: tuple[str, ...] = ()) -> Any:
    return option(default, description, max_length=1000)


class UploadForm(Schema):
    files: Many[File] = about("CSV, TSV or xlsx files, read in the order given.", min_length=1)
    encoding: str = _name("For text that is not UTF-8, UTF-16 or Windows-1252; such as `big5`.")
    decimal_mark: DecimalMark | None = option(None, "For a file in which 1,500 is ambiguous.")

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str) -> str:
        try:
            # Python also has codecs, such as hex, that are not for text.
            "".encode(name)
            return iana_name(normalize_encoding(name))
        except (ValueError, LookupError):
            raise ValueError("it should name a text encoding, such as cp1251") from None

    def upload(self, date_order: DateOrder | None = None) -> Files:
        stated = vars(self)["format"]
        return Files(
            self.files,
            current_limits(),
            self.encoding or None,
            self.decimal_mark,
            date_order,
            stated,
        )


class MarketsForm(UploadForm):
    bookmaker: str = _name("In a football or tennis file, the prefix of the odds columns.")
    odds_columns: Many[str] = _names("In any other table, the column of each outcome's price.")


class ImpliedFileForm(BookRequest, MarketsForm):
    """Tables with a row for each market."""

    model_config = example({"files": ["@examples/season.csv"], "method": "shin"})
    gross_margin: GrossMargin
    beta: Beta
    method: MarginMethod


class CalibrationForm(OddsStudyOptions, MarketsForm):
    """Tables with a row for each market, selection or forecast."""

    model_config = example({"files": ["@examples/season.csv"], "covariates": ["form", "weekend"]})
    result_column: str = _name("The column that says what happened.")
    result_values: Many[str] = _names(
        "The label of each outcome, in the order of the odds; or for yes and then no."
    )
    market_column: str = _name("With a row for each selection, the column that names its market.")
    odds_column: str = _name("With a row for each selection, the column of its price.")
    won_column: str = _name("With a row for each selection, the column that says if it won.")
    probability_column: str = _name("With a row for each forecast, the column of its probability.")
    event_column: str = _name("Only the last market with each value in this column counts.")
    covariates: Distinct[str] = _names(
        "Numeric columns. Football files also have `form` and `weekend`."
    )
    factors: Distinct[str] = _names("Columns of labels. Football files also have `season`.")
    date_order: DateOrder | None = option(None, "For a file in which 01/02/2024 is ambiguous.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.probability_column:
            ignored = "format methods outcome favourite gross_margin beta min_booksum max_booksum"
            self.refuse_ignored(ignored, "on forecasts")
        return self


class RacesForm(RaceFitOptions, UploadForm):
    """Tables with a row for each runner."""

    model_config = example({"files": ["@examples/races.csv"], "group_column": "track"})
    race_column: Many[str] = _names("The columns that name a race within its file.", ("race_id",))
    odds_column: str = _name("By default `win_odds`, or else `win_pool`, which holds amounts.")
    finish_column: str = option("finish", "The column of finishing positions.", max_length=200)
    group_column: str = _name("Fit the bias for each value of this column too, such as the track.")
    event_column: str = _name("Only the last race with each value in this column counts.")
