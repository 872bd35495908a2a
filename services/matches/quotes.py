"""Checking what is given of each match, and removing the margins from its prices."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple, Protocol

from services.errors import BooksumError, IncompleteMarketError, InvalidRequestError
from services.job import spend
from services.margins import Method, Terms, imply, remove_margins
from services.matches.grid import MOST_GOALS, Count, check_line
from services.notices import Notice
from services.odds import Price, gather_rows, read_markets

MOST_QUOTED_LINES = 40
# Up to here, markets are quicker one at a time: 30 µs each, against 200 µs to set up a batch.
_FEW_MARKETS = 5
_OUTCOMES = {
    "result": ("home", "draw", "away"),
    "totals": ("over", "under"),
    "handicaps": ("home", "away"),
}
COUNTS = {"totals": Count.TOTAL, "handicaps": Count.HOME_LEAD}


class LinePrices(Protocol):
    @property
    def line(self) -> float: ...
    @property
    def odds(self) -> Sequence[Price]: ...


class Match(Protocol):
    @property
    def result(self) -> Sequence[Price] | None: ...
    @property
    def totals(self) -> Sequence[LinePrices] | None: ...
    @property
    def handicaps(self) -> Sequence[LinePrices] | None: ...
    @property
    def expected_goals(self) -> Sequence[float] | None: ...


class QuotedMarket(NamedTuple):
    """One market of a match. `place` is ("result",), or a list's name and an index."""

    place: tuple[str] | tuple[str, int]
    line: float
    prices: Sequence[Price]

    @property
    def outcomes(self) -> tuple[str, ...]:
        return _OUTCOMES[self.place[0]]

    @property
    def path(self) -> tuple[str | int, ...]:
        """Of its prices."""
        return self.place if len(self.place) == 1 else (*self.place, "odds")


class Quoted(NamedTuple):
    """A match's markets, with `result` first, and their probabilities; or its expected goals."""

    markets: list[QuotedMarket]
    probabilities: list[list[float]]
    expected_goals: Sequence[float] | None
    warnings: list[Notice]


_Fair = tuple[list[float], Sequence[Notice]] | BooksumError


def read_matches(
    matches: Sequence[Match], method: Method, terms: Terms
) -> tuple[dict[int, Quoted], dict[int, BooksumError]]:
    """The matches that can be read, and the errors of the others, by index."""
    read, errors = {}, {}
    for index, match in enumerate(matches):
        try:
            read[index] = Quoted(_list_markets(match), [], match.expected_goals, [])
        except BooksumError as error:
            errors[index] = error.with_traceback(None)
    rows = [market.prices for quoted in read.values() for market in quoted.markets]
    spend(calls=10 * len(rows))
    fair = (_fair_singly if len(rows) <= _FEW_MARKETS else _fair_together)(rows, method, terms)
    for index, quoted in read.items():
        for market, found in zip(quoted.markets, islice(fair, len(quoted.markets)), strict=True):
            if isinstance(found, BooksumError):
                errors.setdefault(index, found.in_list(*market.path))
            elif 0 in found[0]:
                problem = "has no chance, and every outcome of a match needs a price."
                missing = IncompleteMarketError("missing_price", problem, found[0].index(0))
                errors.setdefault(index, missing.within(*market.path))
            else:
                quoted.probabilities.append(found[0])
                quoted.warnings.extend(n for n in found[1] if n not in quoted.warnings)
    return {index: quoted for index, quoted in read.items() if index not in errors}, errors


def _list_markets(match: Match) -> list[QuotedMarket]:
    markets = [] if match.result is None else [QuotedMarket(("result",), 0.0, match.result)]
    for name, lines in (("totals", match.totals or ()), ("handicaps", match.handicaps or ())):
        if len(lines) > MOST_QUOTED_LINES:
            problem = f"has {len(lines):,} lines, and may have {MOST_QUOTED_LINES}."
            raise InvalidRequestError("too_long", problem, name)
        for index, given in enumerate(lines):
            check_line(COUNTS[name], given.line, name, index, "line")
            markets.append(QuotedMarket((name, index), given.line, given.odds))
    for market in markets:
        if len(market.prices) != len(market.outcomes):
            needed = ", ".join(market.outcomes)
            problem = f"has {len(market.prices):,} prices, and needs one for each of {needed}."
            raise InvalidRequestError("wrong_length", problem, *market.path)
    if match.expected_goals is not None:
        _check_expected_goals(match.expected_goals, bool(markets))
    elif match.result is None and not (match.totals and match.handicaps):
        problem = "A match needs result, or a total and a handicap, or expected_goals."
        raise InvalidRequestError("required", problem, "result")
    return markets


def _check_expected_goals(goals: Sequence[float], has_prices: bool) -> None:
    if has_prices:
        reason, problem = "conflict", "cannot go with prices. Give one or the other."
    elif len(goals) != 2:
        reason, problem = "wrong_length", "needs two numbers: home, then away."
    elif min(goals) < 0:
        reason, problem = "out_of_range", "cannot be negative."
    elif sum(goals) > MOST_GOALS:
        reason = "too_many_goals"
        problem = f"sums to over {MOST_GOALS}. The models do not suit a sport that scores so often."
    else:
        return
    raise InvalidRequestError(reason, problem, "expected_goals")


def _fair_singly(rows: list[Sequence[Price]], method: Method, terms: Terms) -> Iterator[_Fair]:
    for prices in rows:
        try:
            market = imply(prices, method, terms)
        except BooksumError as error:
            path = error.path[1:] if error.path[:1] == ("odds",) else error.path
            yield type(error)(error.reason, error.problem, *path, value=error.value)
        else:
            yield market.probabilities.tolist(), market.warnings


def _fair_together(rows: list[Sequence[Price]], method: Method, terms: Terms) -> Iterator[_Fair]:
    fair = remove_margins(read_markets(*gather_rows(rows), terms.format), method, terms)
    warnings: dict[int, list[Notice]] = {}
    for warning in fair.warnings:
        notice = Notice(warning.code, warning.detail)
        for row in warning.markets.tolist():
            warnings.setdefault(row, []).append(notice)
    flat = fair.probabilities.tolist()
    for row, end in enumerate(accumulate(map(len, rows))):
        yield fair.errors.get(row) or (flat[end - len(rows[row]) : end], warnings.get(row, ()))
