"""Multipart uploads. Options are form fields, and a list is a repeated field."""

from encodings import normalize_encoding
from typing import Annotated, Any, Self, TypeVar

from charset_normalizer.utils import iana_name
from pydantic import GetPydanticSchema, WithJsonSchema, field_validator, model_validator
from pydantic_core import core_schema

from schemas.base import Flag, Integer, Many, Schema, about, example, option
from schemas.calibration import OddsStudyOptions
from schemas.margins import BookRequest
from schemas.options import Beta, Distinct, GrossMargin, MarginMethod
from schemas.races import RaceFitOptions
from schemas.responses import publish
from services.tables.options import FootballMarket, TableFormat
from services.tables.results import TableDescription
from services.tables.uploads import DateOrder, DecimalMark, Files, Upload

_Options = TypeVar("_Options")

publish(TableDescription, "ColumnsResponse")


def name_option(description: str, default: str = "") -> Any:
    return option(default, description, max_length=200)


def names_option(description: str, default: tuple[str, ...] = ()) -> Any:
    return option(default, description, max_length=1000)


File = Annotated[
    Upload,
    GetPydanticSchema(lambda *_: core_schema.is_instance_schema(Upload)),
    WithJsonSchema({"type": "string", "format": "binary"}),
]
Output = Annotated[TableFormat, option(TableFormat.CSV, "The kind of file to return.")]
DayOrMonth = Annotated[
    DateOrder | None, option(None, "For a file in which 01/02/2024 is ambiguous.")
]
RowsPerMarket = Annotated[
    Integer | None,
    option(
        None, "This many consecutive rows form a market, as with two rows a game.", ge=2, le=10**6
    ),
]
EventColumn = Annotated[
    Many[str], names_option("Of the markets that agree in these columns, only the last counts.")
]
VoidValues = Annotated[Many[str], names_option("The results that make a market void.")]


class UploadForm(Schema):
    files: Many[File] = about(
        "CSV, TSV, xlsx, xls, ods, Parquet or Arrow files, read in the order given.", min_length=1
    )
    encoding: str = name_option("For text not in UTF-8, UTF-16 or Windows-1252; such as `big5`.")
    decimal_mark: DecimalMark | None = option(None, "For a file in which 1,500 is ambiguous.")
    header: Flag = option(
        True, "If false there is none, and the columns are named 1, 2, 3 and so on."
    )

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str) -> str:
        if not name:
            return name
        try:
            # Python also has codecs, such as hex, that are not for text.
            "".encode(name)
            # A byte-order mark is passed over in any case.
            return iana_name(normalize_encoding(name.lower()).removesuffix("_sig"))
        except (ValueError, LookupError):
            raise ValueError("it should name a text encoding, such as cp1251") from None

    def upload(self) -> Files:
        return self.fill(Files, uploads=self.files)

    def fill(self, options: type[_Options], **others: object) -> _Options:
        """A dataclass, from the fields of the same names. A list left empty comes as one blank."""
        given = {name: vars(self)[name] for name in options.__annotations__ if name in vars(self)}
        lists = {name: tuple(filter(None, v)) for name, v in given.items() if isinstance(v, list)}
        return options(**given | lists | others)


class ColumnsForm(UploadForm):
    """Tables of any shape."""

    model_config = example({"files": ["@examples/season.csv"]})


class MarketsForm(UploadForm):
    bookmaker: str = name_option("In a football or tennis file, the prefix of the odds columns.")
    market: FootballMarket = option(
        FootballMarket.RESULT, "In a football file, the market. `totals` is over and under 2.5."
    )
    odds_columns: Many[str] = names_option("With a row for each market, each outcome's price.")
    odds_column: str = name_option("With a row for each selection, the column of its price.")
    market_column: Many[str] = names_option(
        "With a row for each selection, the columns that name its market."
    )
    rows_per_market: RowsPerMarket


class ImpliedFileForm(BookRequest, MarketsForm):
    """Tables with a row for each market or selection."""

    model_config = example({"files": ["@examples/season.csv"], "method": "shin"})
    gross_margin: GrossMargin
    beta: Beta
    method: MarginMethod
    output: Output


class CalibrationForm(OddsStudyOptions, MarketsForm):
    """Tables with a row for each market, selection or forecast."""

    model_config = example({"files": ["@examples/season.csv"], "covariates": ["form", "weekend"]})
    result_column: str = name_option("The column that says what happened.")
    result_values: Many[str] = names_option(
        "The label of each outcome, in the order of the odds; or for yes and then no."
    )
    won_column: str = name_option("With a row for each selection, the column that says if it won.")
    score_columns: Many[str] = names_option(
        "The result from scores: two columns, or one with the first side's lead. With a row for "
        "each selection, one column whose highest value wins."
    )
    void_values: VoidValues
    probability_column: str = name_option("With a row for each forecast, its probability.")
    event_column: EventColumn
    covariates: Distinct[str] = names_option(
        "Numeric columns. Football files also have `form` and `weekend`."
    )
    factors: Distinct[str] = names_option("Columns of labels, or those derived for `group_column`.")
    group_column: str = name_option(
        "Fit each value of this column too. Football files also have `season`, `year` and `league`."
    )
    date_order: DayOrMonth

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.probability_column:
            ignored = "format methods outcome favourite gross_margin beta min_booksum max_booksum"
            self.refuse_ignored(ignored, "on forecasts")
        return self


class RacesForm(RaceFitOptions, UploadForm):
    """Tables with a row for each runner or race."""

    model_config = example({"files": ["@examples/races.csv"], "group_column": "track"})
    race_column: Many[str] = names_option(
        "The columns that name a race within its file.", ("race_id",)
    )
    rows_per_market: RowsPerMarket
    odds_column: str = name_option(
        "By default `win_odds`, or else `win_pool`, which holds amounts."
    )
    finish_column: str = name_option("The column of finishing positions.", "finish")
    odds_columns: Many[str] = names_option("With a row for each race, each runner's price.")
    finish_columns: Many[str] = names_option("With a row for each race, each runner's position.")
    score_columns: Many[str] = names_option("In place of positions, scores. The highest is first.")
    void_values: VoidValues
    group_column: str = name_option("Fit the bias for each value of this column too.")
    event_column: EventColumn
