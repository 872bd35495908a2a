"""A fair price from many sources."""

from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any, NotRequired

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from schemas.base import Many, Number, Price, Schema, Some, about, example, option
from schemas.files import DayOrMonth, Output, UploadForm, name_option, names_option
from schemas.options import Beta, Format, GrossMargin, MarginMethod, MaxBooksum
from schemas.responses import publish
from services.arrays import first
from services.consensus.options import ConsensusTable
from services.consensus.quotes import FULL_BOOKSUM, Quotes, Rules
from services.consensus.report import Consensus
from services.errors import InvalidRequestError, quote
from services.names import gather_names
from services.odds.prices import gather_prices
from services.tables.options import FootballMarket

publish(Consensus, "ConsensusResponse")


def _share(value: float) -> float:
    if value >= 1:
        raise ValueError("it should be a share under 1: write 2% as 0.02")
    return value


# Feeds often number their markets and outcomes.
Name = Annotated[str, Field(max_length=300, coerce_numbers_to_str=True)]
Share = Annotated[
    Number, Field(ge=0, json_schema_extra={"exclusiveMaximum": 1}), AfterValidator(_share)
]
Weight = Annotated[Number, Field(ge=0, le=1e12)]


# A feed has a hundred thousand of these, and a model takes three times as long to make as a dict.
@with_config(ConfigDict(extra="forbid"))
class Quote(TypedDict):
    """One source's price for one outcome of one market."""

    market: Annotated[Name, about("The market. Its name must tell events and lines apart.")]
    source: Annotated[Name, about("The bookmaker, exchange or model.")]
    outcome: Annotated[Name, about("The outcome, named alike by every source.")]
    odds: Annotated[Price, about('The back price; null if suspended, "NR" for a non-runner.')]
    lay: NotRequired[Annotated[Price, about("An exchange's lay price.")]]


def _gather(quotes: list[Quote]) -> Quotes:
    columns = []
    for field in ("market", "source", "outcome"):
        names = gather_names(map(itemgetter(field), quotes))
        if (row := first(names.codes == names.blank)) is not None:
            raise InvalidRequestError("blank_name", "is blank. Name it.", "quotes", row, field)
        columns.append(names)
    back, lay = gather_prices(list(map(itemgetter("odds"), quotes))), None
    if any("lay" in given for given in quotes):
        lay = gather_prices([given.get("lay") for given in quotes])
    return Quotes(columns[0], columns[1], columns[2], back, lay)


if TYPE_CHECKING:
    QuoteList = Quotes
else:
    QuoteList = Annotated[Some[Quote], AfterValidator(_gather)]


class ConsensusOptions(Schema):
    format: Format
    method: MarginMethod
    gross_margin: GrossMargin
    beta: Beta
    min_booksum: Number = option(
        FULL_BOOKSUM,
        "A market needs a source whose booksum is at least this; otherwise an outcome is missing.",
        gt=0,
    )
    max_booksum: MaxBooksum
    min_expected_value: Number = option(
        0.0, "A bet's expected value is over this. At -1, every offer is listed.", ge=-1, lt=1
    )
    outlier_gap: Number = option(
        0.1, "Set a source aside if a probability is this far from the median.", gt=0, le=1
    )

    def rules(self, weights: dict[str, float], commissions: dict[str, float]) -> Rules:
        limits = self.min_expected_value, self.outlier_gap
        return Rules(self.method, self.terms(), weights, commissions, *limits)


class ConsensusRequest(ConsensusOptions):
    """The prices of many sources, in any order, for any number of markets."""

    model_config = example(
        {
            "quotes": [
                {"market": "final", "source": source, "outcome": outcome, "odds": odds}
                for source, prices in {"a": (1.6, 2.55), "b": (1.53, 2.45), "c": (1.4, 2.8)}.items()
                for outcome, odds in zip(("Home", "Away"), prices, strict=True)
            ]
        }
    )
    quotes: QuoteList = about("Names match without regard to case or outer spaces.")
    weights: dict[Name, Weight] = option(
        dict,
        "By source. One that is not named weighs 0, and is only a place to bet. Without weights, "
        "thin margins weigh most.",
    )
    commissions: dict[Name, Share] = option(dict, "By source, the share of winnings that it keeps.")


class ConsensusForm(ConsensusOptions, UploadForm):
    """Football or tennis files, or tables with a row for each quote."""

    model_config = example({"files": ["@examples/bookmakers.csv"]})
    weights: Many[str] = names_option("Each as `source=weight`. See `/consensus`.")
    commissions: Many[str] = names_option("Each as `source=share`, such as `BFE=0.02`.")
    market: FootballMarket = option(FootballMarket.RESULT, "In a football file, the market.")
    sources: Many[str] = names_option(
        "In a football or tennis file, the bookmakers' prefixes. By default, all."
    )
    market_column: Many[str] = names_option("The columns that name a market; by default `market`.")
    source_column: str = name_option("By default `source`.")
    outcome_column: str = name_option("By default `outcome`.")
    odds_column: str = name_option("The back price; by default `odds`.")
    lay_column: str = name_option("An exchange's lay price; by default any `lay`.")
    event_column: str = name_option("The event that a market is on; by default any `event`.")
    date_column: str = name_option("By default any `date`.")
    result_column: str = name_option("How backing the outcome ended; by default any `result`.")
    closing_odds_column: str = name_option("By default any `closing_odds`.")
    date_order: DayOrMonth
    table: ConsensusTable = option(
        ConsensusTable.BETS, "`left_out` lists the rows, sources and markets that were not used."
    )
    output: Output

    def stated_rules(self) -> Rules:
        return self.rules(
            self._read_pairs("weights", Weight), self._read_pairs("commissions", Share)
        )

    def _read_pairs(self, field: str, kind: Any) -> dict[str, float]:
        values: dict[str, float] = {}
        adapter: TypeAdapter[float] = TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
        for index, pair in enumerate(getattr(self, field)):
            name, _, number = pair.rpartition("=")
            if name in values:
                raise InvalidRequestError("repeated", f"names {quote(name)} twice.", field)
            try:
                values[name] = adapter.validate_strings(number if name else "", strict=False)
            except ValidationError:
                rule = "a share, so 2% is 0.02" if kind is Share else "0 or more"
                problem = (
                    f"and should be source=number, in a field of its own. The number is {rule}."
                )
                raise InvalidRequestError("not_a_pair", problem, field, index, value=pair) from None
        return values
