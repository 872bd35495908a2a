"""One source's prices, and the probabilities that they state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from services.arrays import Floats, Ints, check_rows, count_by_row, first
from services.errors import (
    BooksumError,
    IncompleteMarketError,
    InvalidRequestError,
    Path,
    check_length,
    quote,
)
from services.job import check_limit, spend
from services.margins import Method, Terms, remove_margins
from services.margins.batch import FairMarkets
from services.names import name_key
from services.odds import Blanks, Markets, OddsFormat, Prices, read_markets
from services.odds.probabilities import SUM_TOLERANCE

_NEARLY_FAIR = Terms(min_booksum=1 - SUM_TOLERANCE, max_booksum=1 + SUM_TOLERANCE)


@dataclass(frozen=True)
class Forecaster:
    """A market that it does not price has length 0."""

    name: str
    prices: Prices
    lengths: Ints
    gives_odds: bool
    # Where its list of markets is in a JSON request.
    path: Path = ()
    blanks: Blanks = Blanks.MISSING_IF_SMALL

    def read(self, odds_format: OddsFormat | None) -> Markets:
        spend(calls=400)
        odds_format = odds_format if self.gives_odds else OddsFormat.PROBABILITY
        return read_markets(self.prices, self.lengths, odds_format, blanks=self.blanks)

    def spread(self, values: Floats, lengths: Ints) -> Floats:
        """Its values for each outcome, among those of all the markets. The others are 0."""
        if self.lengths.all():
            return values
        spread = np.zeros(lengths.sum())
        spread[np.repeat(self.lengths > 0, lengths)] = values
        return spread

    def blame(self, error: BooksumError, *path: str | int) -> BooksumError:
        """An error that is a sentence, with this source's name."""
        problem = f"In the source {quote(self.name)}: {error.problem}"
        return type(error)(error.reason, problem, *path, value=error.value)


def check_names(names: Sequence[str], *path: str | int) -> None:
    check_limit("max_sources", len(names), "sources", *path)
    keys = list(map(name_key, names))
    for index, key in enumerate(keys):
        if key in keys[:index]:
            problem = f"Two sources are named {quote(names[index])}. Give each its own name."
            raise InvalidRequestError("repeated", problem, *path)


def measure_markets(forecasters: Sequence[Forecaster]) -> Ints:
    """How many outcomes each market has, on which the sources that price it must agree."""
    check_names([forecaster.name for forecaster in forecasters], "sources")
    lengths = forecasters[0].lengths
    for source in forecasters:
        check_rows(source.lengths, "markets", *source.path)
        of = f"markets in {quote(forecasters[0].name)}. In {quote(source.name)}, write null for any"
        check_length(len(source.lengths), len(lengths), f"{of} that it lacks", *source.path)
        own = source.lengths
        if (row := first((own != lengths) & (own > 0) & (lengths > 0))) is not None:
            problem = (
                f"has {own[row]} outcomes in the source {quote(source.name)}, and {lengths[row]} "
                "in those before it. List the same outcomes in the same order in every source."
            )
            raise InvalidRequestError("wrong_length", problem, *source.path, row)
        lengths = np.maximum(lengths, own)
    cells = len(forecasters) * int(lengths.sum())
    check_limit("max_values", cells, "sources × outcomes", "sources")
    spend(20 * cells)
    return lengths


def rescale(markets: Markets) -> FairMarkets:
    """Probabilities that sum to 1 but for their rounding."""
    fair = remove_margins(markets, Method.BASIC, _NEARLY_FAIR)
    for row, error in fair.errors.items():
        if error.reason.startswith("booksum"):
            problem = f"The probabilities sum to {error.value:.6g}, and must be within 2% of 1."
            fair.errors[row] = type(error)("wrong_sum", problem, value=error.value)
    return replace(fair, warnings=[])


def find_unshared(
    forecasters: Sequence[Forecaster], table: Floats, lengths: Ints
) -> dict[int, tuple[Forecaster, BooksumError]]:
    """The markets in which one source rules out an outcome that another does not.

    Either it was withdrawn between their prices, or a small chance was rounded away. A blend
    would give it no chance, however little that source weighs.
    """
    found: dict[int, tuple[Forecaster, BooksumError]] = {}
    if not table.all():
        possible = table.any(axis=0)
        problem = "An outcome that another source prices has no price, or a probability of 0."
        error = IncompleteMarketError("missing_price", problem)
        for source, chances in zip(forecasters, table, strict=True):
            rows = np.flatnonzero(count_by_row(possible & (chances == 0), lengths))
            found = dict.fromkeys(rows.tolist(), (source, error)) | found
    return found
