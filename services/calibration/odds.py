"""Calibration of a bookmaker's odds, under one or more margin methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from services.arrays import Floats, Ints, count_by_row, starts_of
from services.calibration.design import Plan
from services.calibration.results import Calibration
from services.calibration.study import Study
from services.calibration.whole_market import compare_log_loss, count_intercepts, score_markets
from services.dropping import DropReason, Ledger
from services.errors import InvalidRequestError, check_length, quote
from services.margins.batch import FairMarkets
from services.margins.method import Method, Terms
from services.margins.screening import booksum_warnings, price_sample
from services.odds.favourites import find_favourites
from services.odds.reading import Markets


@dataclass(frozen=True)
class Question:
    """Which probabilities to test. An `outcome` of None means each market's favourite."""

    methods: Sequence[Method]
    terms: Terms
    outcome: int | None
    labels: Sequence[str] = ()
    # Whether the outcomes' order means something, as the ranked probability score needs.
    ordered: bool = True

    def subject(self, method: Method) -> str:
        if self.outcome is None:
            return f"the {method} probabilities of the favourite"
        label = f" ({quote(self.labels[self.outcome])})" if self.labels else ""
        return f"the {method} probabilities of outcome {self.outcome}{label}"


def calibrate_odds(
    markets: Markets, results: Floats, question: Question, plan: Plan, ledger: Ledger
) -> Calibration:
    """`results` holds the index of the outcome that happened, or NaN for a void market."""
    odds, lengths = markets.decimal_odds, markets.lengths
    _check_indexes(results, lengths, question.outcome)
    plan.check_rows(len(lengths))
    ledger.drop(np.isnan(results), DropReason.VOID)
    chances, fair = _price(markets, question, ledger)
    starts = starts_of(lengths)
    winners = starts + np.nan_to_num(results).astype(int)
    if question.outcome is None:
        tested, alone = find_favourites(markets)
    else:
        tested, alone = starts + question.outcome, np.ones(len(lengths), bool)
    rows = np.flatnonzero(ledger.kept)
    ledger.drop(rows[np.isnan(odds[winners[rows]])], DropReason.UNPRICED_WINNER)
    ledger.drop(rows[np.isnan(odds[tested[rows]])], DropReason.UNPRICED_OUTCOME)
    ledger.drop(~alone, DropReason.JOINT_FAVOURITES)

    kept = ledger.kept
    tested, winners, cells = tested[kept], winners[kept], np.repeat(kept, lengths)
    study = Study((tested == winners).astype(float), odds[tested], plan, ledger)
    study.warnings += booksum_warnings(fair, ledger)
    intercepts = count_intercepts(lengths[kept], question.ordered and question.outcome is not None)
    kept_winners = starts_of(lengths[kept]) + results[kept].astype(int)
    reports = []
    for method, p in chances.items():
        market = score_markets(
            p[cells], lengths[kept], kept_winners, intercepts, plan.knot_quantiles, plan.alpha
        )
        market = market if question.ordered else replace(market, rps=None)
        reports.append(study.report(p[tested], question.subject(method), method, market))
    comparisons = compare_log_loss({method: p[winners] for method, p in chances.items()})
    return study.conclude(1 / odds[tested], reports, comparisons)


def _price(
    markets: Markets, question: Question, ledger: Ledger
) -> tuple[dict[Method, Floats], FairMarkets]:
    """Each method's probabilities. A market that one of them cannot price is dropped for all."""
    chances = {}
    for method in question.methods:
        fair = price_sample(markets, method, question.terms, ledger)
        # A probability that rounds to 1 has infinite log odds.
        certain = count_by_row(fair.probabilities >= 1, markets.lengths) > 0
        ledger.drop(certain, DropReason.NO_SOLUTION)
        chances[method] = fair.probabilities
    return chances, fair


def _check_indexes(results: Floats, lengths: Ints, outcome: int | None) -> None:
    check_length(len(results), len(lengths), "markets", "results")
    # A market too short to price is dropped, so its indexes are never used.
    priceable = lengths >= 2
    for row in np.flatnonzero(priceable & (results >= lengths))[:1].tolist():
        raise InvalidRequestError(
            f"results[{row}] is {quote(results[row])}, but that market has {lengths[row]} "
            f"outcomes, numbered from 0 to {lengths[row] - 1}.",
            *("results", row),
        )
    for row in np.flatnonzero(priceable & ((outcome or 0) >= lengths))[:1].tolist():
        raise InvalidRequestError(
            f"outcome is {outcome}, but market {row} has {lengths[row]} outcomes, numbered from 0.",
            "outcome",
        )
