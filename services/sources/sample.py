"""The markets that every source prices, so that all are judged on the same results."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from services.arrays import Floats, Ints, Mask, count_by_row, first, starts_of
from services.dropping import DropReason, Ledger
from services.errors import BooksumError, InvalidOddsError, InvalidRequestError, quote
from services.margins import Method, Terms, price_sample
from services.margins.batch import FairMarkets
from services.margins.method import Definition
from services.margins.screening import booksum_warnings
from services.notices import Notice
from services.odds import Markets, OddsFormat
from services.sources.forecaster import Forecaster, find_unshared, rescale

_MOST_UNREAD = 0.2


@dataclass(frozen=True)
class Evidence:
    """What was forecast and what happened, before any market is left out."""

    forecasters: Sequence[Forecaster]
    # The index of the outcome that happened, or NaN for a void market.
    results: Floats
    ledger: Ledger
    # Whether the order of the outcomes means something; and their labels, if they have any.
    ordered: bool = True
    outcomes: Sequence[str] = ()
    # For markets that may not be in date order.
    days: Floats | None = None


@dataclass(frozen=True)
class Sample:
    """`chances` has a row for each source, with its markets end to end. A non-runner has 0."""

    names: list[str]
    chances: Floats
    lengths: Ints
    results: Ints

    @property
    def winners(self) -> Ints:
        return starts_of(self.lengths) + self.results

    def losses(self) -> Floats:
        """−ln(the winner's probability), for each source and market."""
        losses: Floats = -np.log(self.chances[:, self.winners])
        return losses

    def alone(self, source: int) -> "Sample":
        return Sample([self.names[source]], self.chances[source, None], self.lengths, self.results)

    def take(self, markets: Mask) -> "Sample":
        chances = self.chances.compress(np.repeat(markets, self.lengths), axis=1)
        return Sample(self.names, chances, self.lengths[markets], self.results[markets])


@dataclass
class Pricing:
    """How one source's prices were read."""

    unpriced: int
    # For each market; None for probabilities.
    booksum: Floats | None
    warnings: list[Notice] = field(default_factory=list)


def build_sample(
    evidence: Evidence, lengths: Ints, method: Method, terms: Terms
) -> tuple[Sample, list[Pricing]]:
    forecasters, ledger = evidence.forecasters, evidence.ledger
    ledger.drop(np.isnan(evidence.results), DropReason.VOID)
    results, settled = np.nan_to_num(evidence.results).astype(int), ledger.kept
    table, pricings = np.empty((len(forecasters), lengths.sum())), {}
    # Odds come first: where they show that the winner was withdrawn, a forecast of 0 is no fault.
    with_odds = [index for index, source in enumerate(forecasters) if source.gives_odds]
    without = [index for index, source in enumerate(forecasters) if not source.gives_odds]
    for index in with_odds + without:
        source = forecasters[index]
        markets = source.read(terms.format)
        ledger.drop(source.lengths < 2, DropReason.MISSING_PRICE)
        if not source.gives_odds or terms.format is OddsFormat.PROBABILITY:
            _refuse_certainty(source, markets, results, ledger)
        try:
            fair = _price(source, markets, method, terms, ledger)
        except BooksumError as error:
            raise source.blame(error, *error.path) from None
        rows = np.flatnonzero(ledger.kept)
        won = fair.probabilities[starts_of(source.lengths)[rows] + results[rows]]
        ledger.drop(rows[won == 0], DropReason.UNPRICED_WINNER)
        # A probability that rounds to 1 has infinite log odds.
        certain = count_by_row(fair.probabilities >= 1, source.lengths) > 0
        ledger.drop(certain, DropReason.NO_SOLUTION)
        table[index] = source.spread(fair.probabilities, lengths)
        booksum = fair.booksum if source.gives_odds else None
        unpriced = int((settled & ~fair.solved).sum())
        pricings[index] = Pricing(unpriced, booksum, booksum_warnings(fair, ledger))
    names, kept = [source.name for source in forecasters], ledger.kept
    sample = Sample(names, table, lengths, results).take(kept)
    if unshared := find_unshared(forecasters, sample.chances, sample.lengths):
        for source, _ in unshared.values():
            pricings[names.index(source.name)].unpriced += 1
        ledger.drop(np.flatnonzero(kept)[list(unshared)], DropReason.MISSING_PRICE)
        sample = sample.take(ledger.kept[kept])
    return sample, [pricings[index] for index in range(len(names))]


def _price(
    source: Forecaster, markets: Markets, method: Method, terms: Terms, ledger: Ledger
) -> FairMarkets:
    if source.gives_odds:
        numbers = source.prices.numbers
        if terms.format is None and ((numbers > 0) & (numbers < 1)).sum() > len(numbers) / 2:
            problem = (
                "Most of its odds are under 1. If they are probabilities, send them as such, or "
                "for a file name it in probability_sources. Otherwise set format."
            )
            raise InvalidOddsError("wrong_format", problem, "sources")
        return price_sample(markets, method, terms, ledger)
    ledger.drop(_is_certain(markets), DropReason.CERTAIN)
    fair, kept = rescale(markets), ledger.kept
    blank = ("missing_price", "too_few_outcomes")
    unread = [row for row, error in fair.errors.items() if kept[row] and error.reason not in blank]
    if len(unread) > _MOST_UNREAD * (len(unread) + (fair.solved & kept).sum()):
        row = min(unread)
        error = fair.errors[row]
        example = error.within(*source.path, row).detail if source.path else ledger.cite(row, error)
        problem = (
            f"The probabilities of {len(unread):,} markets cannot be used, which is too many to "
            f"leave out. If they are prices, give them as odds. For example: {example}"
        )
        raise InvalidRequestError("not_a_probability", problem, "sources")
    ledger.drop_errors(fair.errors)
    return fair


def _is_certain(markets: Markets) -> Mask:
    return count_by_row(markets.decimal_odds == 1, markets.lengths) > 0


def _refuse_certainty(source: Forecaster, markets: Markets, results: Ints, ledger: Ledger) -> None:
    """Leaving out the markets in which a forecaster was most wrong would flatter it."""
    rows = np.flatnonzero(ledger.kept & (markets.count_priced() > 0))
    cells = starts_of(source.lengths)[rows] + results[rows]
    prices, longest = source.prices, 1 / Definition.smallest_probability
    # A blank or "NR" states no chance at all, and "0%" does.
    figures = [any(map(str.isdigit, text)) for text in prices.spellings]
    stated = ~np.isnan(prices.numbers)
    stated[prices.cells] = np.array(figures)[prices.codes]
    if (found := first(stated[cells] & ~(markets.decimal_odds[cells] < longest))) is not None:
        row = int(rows[found])
        problem = (
            f"The source {quote(source.name)} gives no chance to the outcome that won, so its log "
            "loss is infinite. Give its probabilities before they were rounded."
        )
        path = (*source.path, row, int(results[row])) if source.path else ("files",)
        words = ledger.cite(row, InvalidRequestError("not_a_forecast", problem))
        raise InvalidRequestError("not_a_forecast", words, *path)
