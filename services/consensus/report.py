"""A consensus as it is returned."""

from dataclasses import dataclass

import numpy as np

from services.arrays import Ints, row_numbers, starts_of
from services.consensus.books import AsideReason, Books
from services.consensus.fair import FairPrices, find_fair_prices
from services.consensus.offers import ROUNDING, Offers, find_best, order_seen, value_offers
from services.consensus.quotes import Quotes, Rules
from services.errors import ErrorCode
from services.margins import Method
from services.notices import Notice
from services.settlement import BetSide


@dataclass
class Arbitrage:
    """Backing every outcome at its best price, for the same return whichever happens."""

    profit: float
    """On each unit staked in all."""
    stakes: list[float]
    """For each outcome. They sum to 1."""


@dataclass
class ConsensusMarket:
    """One market's fair price, and its best prices."""

    market: str
    """Its name, as first spelled."""
    outcomes: list[str]
    """In the order first seen. The other lists follow it."""
    probabilities: list[float]
    """The fair probabilities."""
    fair_odds: list[float]
    """Their inverses, as decimal odds."""
    sources: int
    """How many sources make the fair price."""
    best_odds: list[float]
    """The longest back prices, as decimal odds after commission."""
    best_sources: list[str]
    """Who offers each. Of several, the first by name."""
    arbitrage: Arbitrage | None
    """Null unless the inverses of `best_odds` sum to under 1."""


@dataclass
class ValueBet:
    """An offer that beats the fair price."""

    market: str
    """Its market."""
    outcome: str
    """The outcome to back or to lay."""
    source: str
    """Who offers it."""
    side: BetSide
    """Whether to back the outcome or to lay it."""
    odds: float
    """Decimal odds, whatever `format` is, and before commission."""
    commission: float
    """The source's commission."""
    probability: float
    """The outcome's fair probability. A lay wins when the outcome does not happen."""
    expected_value: float
    """The expected profit on a unit of liability, after commission."""


@dataclass
class SetAside:
    """One source's prices in one market, which give no fair price, bet, best price or arbitrage."""

    market: str
    """The market."""
    source: str
    """The source."""
    reason: AsideReason
    """Why."""
    detail: str
    """Why, in plain words."""


@dataclass
class MarketError:
    """A market that has no fair price."""

    market: str
    """Its name."""
    code: ErrorCode
    """The kind of fault."""
    reason: str
    """A stable word for the fault, such as `no_majority`."""
    detail: str
    """Why, in plain words."""


@dataclass(frozen=True)
class Consensus:
    """Fair prices from many sources, and the offers that beat them."""

    method: Method
    """How each source's margin was removed."""
    markets: list[ConsensusMarket]
    """Those with a fair price, in the order first seen."""
    bets: list[ValueBet]
    """The offers whose expected value is over `min_expected_value`, largest first."""
    set_aside: list[SetAside]
    """In the order first seen."""
    errors: list[MarketError]
    """The markets with no fair price, in the order first seen."""
    warnings: list[Notice]


def find_consensus(quotes: Quotes, rules: Rules) -> Consensus:
    fair = find_fair_prices(quotes, rules)
    offers, (market_rows, cell_rows) = value_offers(fair, rules), order_seen(fair)
    return Consensus(
        rules.method,
        _list_markets(fair, offers, market_rows, cell_rows),
        _list_bets(fair, offers),
        list_set_aside(fair.books),
        list_errors(fair.books, market_rows),
        fair.warnings,
    )


def list_set_aside(books: Books) -> list[SetAside]:
    if not books.set_aside:
        return []
    rows, found = np.minimum.reduceat(books.rows, books.starts), np.flatnonzero(~books.live)
    found = found[np.argsort(rows[found])]
    markets = books.quotes.markets.spell(rows[found])
    sources = books.quotes.sources.spell(rows[found])
    causes = [books.set_aside[book] for book in found.tolist()]
    return [SetAside(m, s, *cause) for m, s, cause in zip(markets, sources, causes, strict=True)]


def list_errors(books: Books, market_rows: Ints) -> list[MarketError]:
    names, errors = books.quotes.markets.spellings, books.errors
    in_order = ((m, errors[m]) for m in sorted(errors, key=market_rows.__getitem__))
    return [MarketError(names[m], e.code, e.reason, e.detail) for m, e in in_order]


def _list_markets(
    fair: FairPrices, offers: Offers, market_rows: Ints, cell_rows: Ints
) -> list[ConsensusMarket]:
    quotes, market_of = fair.books.quotes, fair.outcomes.market
    cells = np.flatnonzero(fair.sources[market_of])
    best = find_best(offers, ~offers.lay, len(market_of))[cells]
    sums = np.bincount(market_of[cells], 1 / offers.net_odds[best], len(market_rows))
    # A lone source with a little under a full book has only been rounded.
    sums[np.bincount(fair.books.market, fair.books.live, len(sums)) == 1] = 1
    order = np.lexsort([cell_rows[cells], market_rows[market_of[cells]]])
    cells, best = cells[order], best[order]
    markets = np.flatnonzero(fair.sources)
    markets = markets[np.argsort(market_rows[markets])]
    lengths, booksum = fair.outcomes.lengths[markets], sums[markets]

    p, odds = fair.probabilities[cells], offers.net_odds[best]
    probabilities, fair_odds, best_odds = p.tolist(), (1 / p).tolist(), odds.tolist()
    stakes = (1 / odds / booksum[row_numbers(lengths)]).tolist()
    outcomes = quotes.outcomes.spell(cell_rows[cells])
    sources = quotes.sources.spell(offers.row[best])
    parts = map(slice, starts_of(lengths).tolist(), lengths.cumsum().tolist())
    names, counts = quotes.markets.spell(market_rows[markets]), fair.sources[markets].tolist()
    return [
        ConsensusMarket(
            name,
            outcomes[part],
            probabilities[part],
            fair_odds[part],
            count,
            best_odds[part],
            sources[part],
            Arbitrage(1 / total - 1, stakes[part]) if total < 1 - ROUNDING else None,
        )
        for name, part, count, total in zip(names, parts, counts, booksum.tolist(), strict=True)
    ]


def _list_bets(fair: FairPrices, offers: Offers) -> list[ValueBet]:
    quotes, found = fair.books.quotes, np.flatnonzero(offers.is_bet)
    found = found[np.argsort(-offers.expected_value[found], kind="stable")]
    names = (n.spell(offers.row[found]) for n in (quotes.markets, quotes.outcomes, quotes.sources))
    sides = [BetSide.LAY if lay else BetSide.BACK for lay in offers.lay[found].tolist()]
    p, value = fair.probabilities[offers.cell[found]], offers.expected_value[found]
    numbers = offers.odds[found], offers.commission[found], p, value
    return list(map(ValueBet, *names, sides, *(column.tolist() for column in numbers)))
