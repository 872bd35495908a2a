"""The one parser that turns the prices of any number of markets into decimal odds."""

from collections.abc import Sequence
from enum import Enum, auto
from math import inf, nan

import numpy as np

from services.arrays import Floats, Ints, Mask, all_true, count_by_row, row_numbers, starts_of
from services.errors import BooksumError, IncompleteMarketError, InvalidOddsError
from services.job import spend
from services.odds.formats import RULES, OddsFormat
from services.odds.markets import Markets
from services.odds.prices import Price, Prices, gather_prices
from services.odds.spelling import Kind, read_spelling


class Blanks(Enum):
    """What a blank among a market's prices means."""

    # Feeds and data frames write a suspended price as null, and such markets are small.
    MISSING_IF_SMALL = auto()
    MISSING = auto()
    NON_RUNNERS = auto()


def read_market(
    prices: Sequence[Price], odds_format: OddsFormat | None, winners: int = 1
) -> Floats:
    """Decimal odds of one market, with NaN for a non-runner.

    >>> read_market(["EVS", "5/2F", "+300", "NR"], None).tolist()
    [2.0, 3.5, 4.0, nan]
    """
    given = gather_prices(prices)
    odds, wrong = _convert(given, (len(prices),), odds_format, winners, Blanks.MISSING_IF_SMALL)
    if wrong is not None:
        outcome = int(wrong.argmax())
        raise _explain(prices[outcome], odds_format, outcome).within("odds")
    return odds


def read_markets(
    prices: Prices | Sequence[Price],
    lengths: Ints,
    odds_format: OddsFormat | None,
    winners: int = 1,
    blanks: Blanks = Blanks.MISSING_IF_SMALL,
) -> Markets:
    """Read the prices of several markets, given end to end. A bad market fails alone.

    With no `odds_format`, numbers are decimal odds unless their market leaves that in doubt.
    """
    given = prices if isinstance(prices, Prices) else gather_prices(prices)
    odds, wrong = _convert(given, lengths, odds_format, winners, blanks)
    errors: dict[int, BooksumError] = {}
    if wrong is not None:
        market_of, cells = row_numbers(lengths), np.flatnonzero(wrong)
        markets, first = np.unique(market_of[cells], return_index=True)
        spend(calls=5 * len(markets))
        outcomes = cells[first] - starts_of(lengths)[markets]
        for market, outcome, cell in zip(
            markets.tolist(), outcomes.tolist(), cells[first].tolist(), strict=True
        ):
            errors[market] = _explain(given.given(cell), odds_format, outcome)
        odds = np.where(np.isin(market_of, markets), nan, odds)
    return Markets(odds, lengths, errors, given)


def _convert(
    prices: Prices,
    lengths: Ints | tuple[int],
    stated: OddsFormat | None,
    winners: int,
    blanks: Blanks,
) -> tuple[Floats, Mask | None]:
    """Decimal odds, and which prices are wrong if any are."""
    odds_format, numbers = stated or OddsFormat.DECIMAL, prices.numbers
    if prices.spellings:
        numbers, kinds = _read_text(prices, odds_format)
    if odds_format is OddsFormat.AMOUNT:
        numbers = winners * _pool_shares(numbers, np.asarray(lengths))
    odds = RULES[odds_format].to_decimal(numbers)
    if prices.spellings:
        odds = np.where((kinds == Kind.FRACTION) | (kinds == Kind.PERCENTAGE), numbers, odds)
        signed = kinds == Kind.AMERICAN
        odds[signed] = RULES[OddsFormat.AMERICAN].to_decimal(numbers[signed])
        odds[_in_doubt(numbers, kinds, np.asarray(lengths), stated)] = nan
    valid = (odds >= 1.0) & (odds < inf)
    if all_true(valid):
        return odds, None
    absent = _absent(prices, np.asarray(lengths), blanks)
    if prices.spellings:
        absent |= kinds == Kind.NON_RUNNER
    if odds_format is OddsFormat.PROBABILITY:
        absent |= numbers == 0
    wrong = ~(valid | absent)
    return np.where(absent, nan, odds), wrong if wrong.any() else None


def _read_text(prices: Prices, odds_format: OddsFormat) -> tuple[Floats, Ints]:
    """The number in each price, and its `Kind`."""
    spend(calls=3 * len(prices.spellings))
    readings = (read_spelling(spelling, odds_format)[:2] for spelling in prices.spellings)
    known = np.fromiter(readings, "i1, f8", len(prices.spellings))
    numbers = prices.numbers.copy()
    kinds = np.where(np.isnan(numbers), np.int8(Kind.BLANK), np.int8(Kind.NUMBER))
    kinds[prices.cells], numbers[prices.cells] = (known[f][prices.codes] for f in ("f0", "f1"))
    return numbers, kinds


def _absent(prices: Prices, lengths: Ints, blanks: Blanks) -> Mask:
    """The blanks that are non-runners."""
    if blanks is Blanks.MISSING_IF_SMALL:
        return prices.blank & np.repeat(lengths > 3, lengths)
    return prices.blank & (blanks is Blanks.NON_RUNNERS)


def _in_doubt(numbers: Floats, kinds: Ints, lengths: Ints, stated: OddsFormat | None) -> Mask:
    """Plain numbers that the other prices of their market suggest are not decimal odds."""

    def beside(flags: Mask) -> Mask:
        return np.repeat(count_by_row(flags, lengths) > 0, lengths)

    plain = kinds <= Kind.WITH_DECIMALS
    if not plain.any():
        return plain
    doubt = plain & (numbers >= 100) & beside(kinds == Kind.AMERICAN)
    # A tote board writes 4/1 as 4, beside 5/2. Read as decimal odds, that is 3/1.
    whole = (kinds == Kind.NUMBER) & (numbers == np.floor(numbers))
    if stated is None and whole.any():
        doubt |= whole & beside(kinds == Kind.FRACTION) & ~beside(plain & ~whole)
    return doubt


@np.errstate(all="ignore")
def _pool_shares(amounts: Floats, lengths: Ints) -> Floats:
    market_of = row_numbers(lengths)
    totals = np.bincount(market_of, np.where(amounts > 0, amounts, 0), len(lengths))
    return amounts / totals[market_of]


def _explain(price: Price, stated: OddsFormat | None, outcome: int) -> BooksumError:
    odds_format = stated or OddsFormat.DECIMAL
    if price is None:
        problem = 'has no price. If that outcome cannot happen, write "NR".'
        return IncompleteMarketError("missing_price", problem, outcome)
    if not isinstance(price, str):
        reason, problem = _explain_number(price, odds_format)
    elif (reading := read_spelling(price, odds_format)).kind is Kind.UNREADABLE:
        reason, problem = reading.reason, reading.problem
    elif reading.kind is Kind.AMERICAN:
        reason = "out_of_range"
        problem = f"and a sign marks American odds. {RULES[OddsFormat.AMERICAN].requirement}"
    else:
        reason, problem = _explain_number(reading.value, odds_format)
    return InvalidOddsError(reason, f"{problem}.", outcome, value=price)


def _explain_number(number: float, odds_format: OddsFormat) -> tuple[str, str]:
    """The reason, and the problem."""
    rule = f"and {RULES[odds_format].requirement}"
    if number == 0:
        return "zero_price", f'{rule}. For a non-runner, write "NR"'
    if not 1e-300 < abs(number) < 1e300:
        return "too_extreme", "which is too extreme to compute with"
    if odds_format is not OddsFormat.DECIMAL or -100 < number < 0:
        return "out_of_range", rule
    if number >= 100:
        doubt = "which beside a signed price or a fraction may not be decimal odds"
        return "ambiguous_format", f'{doubt}. Set format to "american", "fractional" or "decimal"'
    if number >= 1:
        doubt = "which beside a fraction could be odds to 1 or decimal odds"
        return "ambiguous_format", f'{doubt}. Set format to "fractional" or "decimal"'
    if number < 0:
        return "wrong_format", f'{rule}. For American odds, set format to "american"'
    return "wrong_format", f'{rule}. Set format to "probability" or, for odds to 1, "fractional"'
