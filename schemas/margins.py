"""Removing a margin from prices, and putting one on probabilities."""

from collections.abc import Sequence

from schemas.base import Integer, Many, Number, Price, Result, Schema, about, example, option
from schemas.problems import BatchResult, ErrorCode
from services.margins.method import Method, Terms, check_terms
from services.odds.formats import OddsFormat

_DEFAULT = Terms()
_ODDS = 'One price for each outcome: a number, a string such as "5/2", or "NR" for a non-runner.'
_MARKETS = "A list of prices for each market. Markets may differ in length."
METHOD = "How the margin is shared among the outcomes."


class MarginOptions(Schema):
    """A request has those of the terms that its other base classes give it."""

    def terms(self, methods: Sequence[Method]) -> Terms:
        terms = Terms._make(map(vars(self).get, Terms._fields, _DEFAULT))
        check_terms(methods, terms)
        return terms


class BookOptions(MarginOptions):
    format: OddsFormat | None = option(
        None, "How numbers are read as prices. Without it they are decimal, or refused if in doubt."
    )
    min_booksum: Number = option(
        _DEFAULT.min_booksum, "Refuse a market whose booksum per winner is under this.", gt=0
    )
    max_booksum: Number | None = option(
        None,
        "Refuse a market whose booksum per winner is over this. By default 1.2, plus 0.1 for "
        "each priced outcome, up to 2.",
        gt=0,
    )


class WinnersOption(MarginOptions):
    winners: Integer = option(
        1, "How many outcomes pay: 3 in a top-3 market, 2 in double chance.", ge=1, le=1_000_000
    )


class GrossMarginOption(MarginOptions):
    gross_margin: Number = option(
        0.0, "The bookmaker's expected profit, for `shin` and `balanced_books`.", ge=0, lt=1
    )


class MethodOptions(GrossMarginOption):
    beta: Number | None = option(
        None, "The exponent of the method `beta`, as `/calibrate/races` fits it.", gt=0, le=100
    )


class CompareRequest(WinnersOption, BookOptions):
    """One market, for every method."""

    model_config = example({"odds": [1.3, 5.5, 11]})
    odds: Many[Price] = about(_ODDS)


class ShinRequest(GrossMarginOption, CompareRequest):
    """One market, for Shin's method."""

    model_config = example({"odds": [2.6, 2.4, 4.3]})


class ImpliedRequest(MethodOptions, CompareRequest):
    """One market."""

    model_config = example({"odds": ["EVS", "5/2", "11/4"], "method": "power"})
    method: Method = option(Method.SHIN, METHOD)


class ShinBatchRequest(GrossMarginOption, WinnersOption, BookOptions):
    """Many markets, for Shin's method."""

    model_config = example({"odds": [[1.5, 2.6], [2.6, 2.4, 4.3]]})
    odds: Many[Many[Price]] = about(_MARKETS, min_length=1)


class ImpliedBatchRequest(MethodOptions, ShinBatchRequest):
    """Many markets."""

    model_config = example({"odds": [[1.5, 2.6], [2.6, 2.4, 4.3]], "method": "odds_ratio"})
    method: Method = option(Method.SHIN, METHOD)


class PriceRequest(MethodOptions, WinnersOption):
    """Fair probabilities, and the margin to put on them."""

    model_config = example({"probabilities": [0.5, 0.3, 0.2], "overround": 0.05})
    probabilities: Many[Number] = about("They sum to `winners`, within 2%. 0 is a non-runner.")
    overround: Number = about("The booksum per winner, less 1.", gt=-1, le=1000)
    method: Method = option(Method.SHIN, METHOD)
    format: OddsFormat = option(OddsFormat.DECIMAL, "The format of `odds`; any but `amount`.")


class Parameter(Schema):
    """The value at which a method's probabilities sum to the number of winners."""

    name: str = about("Its name in the method's formula, such as z or k.")
    value: float = about("Its value.")


class MarketResult(Result):
    method: Method = about("The method used.")
    decimal_odds: list[float | None] = about("The prices as decimal odds; null for a non-runner.")
    booksum: float = about("The sum of the inverse decimal odds.")
    parameter: Parameter | None = about("The method's parameter; null for `basic`.")


class ImpliedResponse(MarketResult):
    """A market without its margin."""

    probabilities: list[float] = about("In the order of the odds; 0 for a non-runner.")
    fair_odds: list[float | None] = about("1 / probability; null for a non-runner.")
    overround: float = about("booksum / winners − 1.")
    hold: float = about("1 − winners / booksum: the share of a balanced book that is kept.")


class ShinResponse(ImpliedResponse):
    """A market without its margin, by Shin's method."""

    z: float = about("The insider fraction. It is negative for an underround.")


class MarketsResult(BatchResult):
    method: Method = about("The method used.")
    probabilities: list[list[float] | None] = about("For each market; null if it failed.")
    booksum: list[float | None] = about("For each market; null if it failed.")


class ImpliedBatchResponse(MarketsResult):
    """Many markets without their margins, by column."""

    parameter: list[float | None] = about("For each market; null if it failed, or for `basic`.")


class ShinBatchResponse(MarketsResult):
    """Many markets without their margins, by Shin's method."""

    z: list[float | None] = about("The insider fraction of each market; null if it failed.")


class MethodError(Schema):
    """A method that has no answer for this market."""

    method: Method = about("The method.")
    code: ErrorCode = about("The code that `/implied` would give.")
    detail: str = about("Why it has none.")


class CompareResponse(Result):
    """One market under every method that needs no extra input."""

    results: list[ImpliedResponse] = about("One for each method that has an answer.")
    errors: list[MethodError] = about("One for each method that has none.")
    lowest: list[float] = about("Each outcome's lowest probability across the methods.")
    highest: list[float] = about("Each outcome's highest probability across the methods.")


class PriceResponse(MarketResult):
    """Prices with a margin."""

    odds: list[str | None] = about("As a bookmaker prints them, rounded to the shorter price.")
