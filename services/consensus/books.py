"""Quotes read, sorted and grouped into books, with a record of what is left out."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np

from services.arrays import Floats, Ints, Mask, first, row_numbers
from services.consensus.quotes import Quotes
from services.errors import BooksumError, ErrorCode, InvalidRequestError, quote
from services.job import check_limit, spend
from services.odds import Blanks, OddsFormat, Prices, read_markets
from services.odds.spelling import Kind, read_spelling

# Each has its own words, which take memory. Only a file can hold so many.
_MOST_SET_ASIDE = 250_000


class AsideReason(StrEnum):
    """Why a source's prices in a market are not used."""

    OUTLIER = "outlier"
    UNKNOWN_OUTCOME = "unknown_outcome"
    NON_RUNNER = "non_runner"
    OTHER_MARKET = "other_market"
    CROSSED_PRICES = "crossed_prices"
    WIDE_SPREAD = "wide_spread"
    INVALID_ODDS = ErrorCode.INVALID_ODDS.value
    INCOMPLETE_MARKET = ErrorCode.INCOMPLETE_MARKET.value
    OVERFULL_MARKET = ErrorCode.OVERFULL_MARKET.value
    NO_SOLUTION = ErrorCode.NO_SOLUTION.value


def starts_run(values: Ints) -> Mask:
    """Where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def best_of_each(groups: Ints, *merits: Floats | Ints) -> Ints:
    """The index of each group's entry with the highest merits. The earliest wins a tie."""
    order = np.lexsort([*(-merit for merit in reversed(merits)), groups])
    return order[starts_run(groups[order])]


class Books:
    """The quotes in order of market, source and outcome, each once, with decimal odds or NaN."""

    def __init__(self, quotes: Quotes, odds_format: OddsFormat | None) -> None:
        check_limit("max_quotes", len(quotes.markets.codes), "quotes", "quotes")
        markets, sources, outcomes = quotes.markets, quotes.sources, quotes.outcomes
        pairs = markets.codes * len(sources.keys) + sources.codes
        keys = pairs * len(outcomes.keys) + outcomes.codes
        self.quotes = quotes
        # Where each quote was in the input.
        self.rows: Ints = np.argsort(keys, kind="stable")
        self._group(pairs)
        self.live = np.ones(len(self.starts), bool)
        # Why a book was set aside, and why a market has no fair price, by index.
        self.set_aside: dict[int, tuple[AsideReason, str]] = {}
        self.errors: dict[int, BooksumError] = {}

        self.back = self._read(quotes.back, odds_format, "price")
        self.lay = np.full(len(keys), np.nan)
        if quotes.lay is not None:
            self.lay = self._read(quotes.lay, odds_format, "lay price")
        # Before repeats are dropped, since "NR" and null count as the same price.
        marked = self._find_non_runners(quotes.back)
        if not (fresh := starts_run(keys[self.rows])).all():
            self._refuse_conflicts(~fresh)
            self.rows, self.back, self.lay = self.rows[fresh], self.back[fresh], self.lay[fresh]
            self._group(pairs)
        self.outcome = outcomes.codes[self.rows]
        # Of each book.
        self.market = markets.codes[self.rows[self.starts]]
        self.source = sources.codes[self.rows[self.starts]]
        self.market_count = len(markets.keys)
        self._check_lays()
        # Of each quote: whether any source says that its outcome is a non-runner.
        self.withdrawn = np.zeros(len(self.rows), bool)
        if len(marked):
            self._reject_stale(marked)

    def total(self, values: Floats | Mask) -> Floats:
        """The sum over each book's quotes."""
        return np.add.reduceat(values, self.starts, dtype=float)

    def outcome_keys(self, rows: Ints) -> Ints:
        """A number for the market and outcome of each of those rows of the input."""
        markets, outcomes = self.quotes.markets, self.quotes.outcomes
        return markets.codes[rows] * len(outcomes.keys) + outcomes.codes[rows]

    def name_outcome(self, at: int) -> str:
        names = self.quotes.outcomes
        return quote(names.spellings[names.codes[self.rows[at]]])

    def name_source(self, book: int) -> str:
        return quote(self.quotes.sources.spellings[self.source[book]])

    def put_aside(self, book: int, reason: AsideReason, detail: str) -> None:
        if self.live[book]:
            spend(calls=10)
            if len(self.set_aside) == _MOST_SET_ASIDE:
                problem = f"Over {_MOST_SET_ASIDE:,} books cannot be used, too many to list."
                raise InvalidRequestError("too_many_faults", f"{problem} For example: {detail}")
            self.live[book], self.set_aside[book] = False, (reason, detail)

    def reject(self, wrong: Mask, reason: AsideReason, explain: Callable[[int], str]) -> None:
        """Set aside each book that has a `wrong` quote, in the words for the first of them."""
        if wrong.any():
            found = np.flatnonzero(wrong & self.live[self.book])
            for at in found[starts_run(self.book[found])].tolist():
                self.put_aside(int(self.book[at]), reason, explain(at))

    def _group(self, pairs: Ints) -> None:
        self.starts = np.flatnonzero(starts_run(pairs[self.rows]))
        self.lengths = np.diff(self.starts, append=len(self.rows))
        self.book = row_numbers(self.lengths)

    def _read(self, prices: Prices, odds_format: OddsFormat | None, what: str) -> Floats:
        given = prices.take(self.rows)
        read = read_markets(given, self.lengths, odds_format, blanks=Blanks.NON_RUNNERS)
        for book, error in read.errors.items():
            outcome = self.name_outcome(int(self.starts[book]) + int(error.path[0]))
            self.put_aside(book, AsideReason.INVALID_ODDS, error.words(f"The {what} of {outcome}"))
        return read.decimal_odds

    def _find_non_runners(self, prices: Prices) -> Ints:
        """The rows of the input that say "NR", in the order of the books."""
        if not prices.spellings:
            return self.rows[:0]
        rows = self.rows[np.isnan(self.back)]
        unpriced = prices.take(rows)
        spend(calls=3 * len(unpriced.spellings))
        kinds = np.array([read_spelling(s, OddsFormat.DECIMAL).kind for s in unpriced.spellings])
        return np.asarray(rows[unpriced.cells[kinds[unpriced.codes] == Kind.NON_RUNNER]])

    def _reject_stale(self, marked: Ints) -> None:
        keys, firsts = np.unique(self.outcome_keys(marked), return_index=True)
        own, sources = self.outcome_keys(self.rows), self.quotes.sources
        self.withdrawn = np.isin(own, keys)

        def explain(at: int) -> str:
            source = sources.codes[marked[firsts[np.searchsorted(keys, own[at])]]]
            return (
                f"It prices {self.name_outcome(at)}, which {quote(sources.spellings[source])} "
                "marks as a non-runner, so its prices date from before the withdrawal. If that "
                'outcome is only suspended, send null in place of "NR".'
            )

        priced = ~np.isnan(np.fmin(self.back, self.lay))
        self.reject(self.withdrawn & priced, AsideReason.NON_RUNNER, explain)

    def _refuse_conflicts(self, repeats: Mask) -> None:
        for odds in (self.back, self.lay):
            same = np.isclose(odds, np.roll(odds, 1), rtol=1e-12, atol=0, equal_nan=True)
            if (at := first(repeats & ~same)) is not None:
                row = self.rows[at : at + 1]
                columns = self.quotes.markets, self.quotes.sources, self.quotes.outcomes
                market, source, outcome = (quote(names.spell(row)[0]) for names in columns)
                problem = (
                    f"gives {source} a second, different price for {outcome} in {market}. Keep "
                    "the latest, or, if they are for different events or lines, name the markets "
                    "apart."
                )
                raise InvalidRequestError("conflicting_quotes", problem, "quotes", int(row[0]))

    def _check_lays(self) -> None:
        self.reject(
            self.lay < self.back * (1 - 1e-12),
            AsideReason.CROSSED_PRICES,
            lambda at: (
                f"The lay price of {self.name_outcome(at)}, {self.lay[at]:.6g}, is under its back "
                f"price, {self.back[at]:.6g}. They are swapped, or from different moments."
            ),
        )
        self.reject(
            self.lay == 1,
            AsideReason.INVALID_ODDS,
            lambda at: f"The lay price of {self.name_outcome(at)} is 1, so it would risk nothing.",
        )
