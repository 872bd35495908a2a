"""Removing a margin from prices, and putting one on probabilities."""

from schemas.base import Many, MarketPrices, Number, Price, Schema, about, example, option
from schemas.options import Beta, Format, GrossMargin, MarginMethod, MaxBooksum, MinBooksum, Winners
from schemas.responses import publish
from services.margins.batch import ImpliedBatch, ShinBatch
from services.margins.inverse import PricedMarket
from services.margins.market import Comparison, FairMarket, ShinMarket
from services.odds import OddsFormat

_ODDS = 'One price for each outcome: a number, a string such as "5/2", or "NR" for a non-runner.'
_MARKETS = "A list of prices for each market. Markets may differ in length."

publish(FairMarket, "ImpliedResponse")
publish(ShinMarket, "ShinResponse")
publish(ImpliedBatch, "ImpliedBatchResponse")
publish(ShinBatch, "ShinBatchResponse")
publish(Comparison, "CompareResponse")
publish(PricedMarket, "PriceResponse")


class BookRequest(Schema):
    format: Format
    min_booksum: MinBooksum
    max_booksum: MaxBooksum
    winners: Winners


class CompareRequest(BookRequest):
    """One market, for every method."""

    model_config = example({"odds": [1.3, 5.5, 11]})
    odds: Many[Price] = about(_ODDS)


class ShinRequest(BookRequest):
    """One market, for Shin's method."""

    model_config = example({"odds": [2.6, 2.4, 4.3]})
    odds: Many[Price] = about(_ODDS)
    gross_margin: GrossMargin


class ImpliedRequest(BookRequest):
    """One market."""

    model_config = example({"odds": ["EVS", "5/2", "11/4"], "method": "power"})
    odds: Many[Price] = about(_ODDS)
    gross_margin: GrossMargin
    beta: Beta
    method: MarginMethod


class ShinBatchRequest(BookRequest):
    """Many markets, for Shin's method."""

    model_config = example({"odds": [[1.5, 2.6], [2.6, 2.4, 4.3]]})
    odds: MarketPrices = about(_MARKETS)
    gross_margin: GrossMargin


class ImpliedBatchRequest(BookRequest):
    """Many markets."""

    model_config = example({"odds": [[1.5, 2.6], [2.6, 2.4, 4.3]], "method": "odds_ratio"})
    odds: MarketPrices = about(_MARKETS)
    gross_margin: GrossMargin
    beta: Beta
    method: MarginMethod


class PriceRequest(Schema):
    """Fair probabilities, and the margin to put on them."""

    model_config = example({"probabilities": [0.5, 0.3, 0.2], "overround": 0.05})
    probabilities: Many[Number] = about("They sum to `winners`, within 2%. 0 is a non-runner.")
    overround: Number = about("The booksum per winner, less 1.", gt=-1, le=1000)
    winners: Winners
    gross_margin: GrossMargin
    beta: Beta
    method: MarginMethod
    format: OddsFormat = option(OddsFormat.DECIMAL, "The format of `odds`; any but `amount`.")
