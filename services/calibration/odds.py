"""Calibration of a bookmaker's odds, under one or more margin methods."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from services.arrays import Floats, Ints, check_rows, count_by_row, first, starts_of
from services.calibration.design import Plan, Question
from services.calibration.results import Calibration
from services.calibration.study import Study
from services.calibration.whole_market import (
    check_results,
    compare_log_loss,
    count_intercepts,
    score_markets,
)
from services.dropping import DropReason, Ledger
from services.errors import InvalidRequestError, quote
from services.margins.batch import FairMarkets
from services.margins.method import Method, check_terms
from services.margins.screening import booksum_warnings, price_sample
from services.odds import Markets, PriceRows, read_markets


def calibrate_rows(
    odds: PriceRows, results: Sequence[float | None], question: Question, plan: Plan
) -> Calibration:
    check_rows(odds.lengths, "markets", "odds")
    markets, ledger = read_markets(*odds, question.terms.format), Ledger(len(odds.lengths))
    return calibrate_odds(markets, np.array(results, float), question, plan, ledger)


def calibrate_odds(
    markets: Markets, results: Floats, question: Question, plan: Plan, ledger: Ledger
) -> Calibration:
    """`results` holds the index of the outcome that happened, or NaN for a void market."""
    odds, lengths = markets.decimal_odds, markets.lengths
    check_terms(question.methods, question.terms)
    check_results(results, lengths)
    _check_outcome(question.outcome, lengths)
    plan.check_rows(len(lengths))
    ledger.drop(np.isnan(results), DropReason.VOID)
    chances, fair = _price(markets, question, ledger)
    starts = starts_of(lengths)
    winners = starts + np.nan_to_num(results).astype(int)
    if question.outcome is None:
        tested, alone = markets.find_favourites()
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
    reports, outcome = [], _name_outcome(markets, question.outcome)
    for method, p in chances.items():
        market = score_markets(
            p[cells], lengths[kept], kept_winners, intercepts, plan.knot_quantiles, plan.alpha
        )
        market = market if question.ordered else replace(market, rps=None)
        subject = f"the {method} probabilities of {outcome}"
        reports.append(study.report(p[tested], subject, method, market))
    comparisons = compare_log_loss({method: p[winners] for method, p in chances.items()})
    return replace(study.conclude(1 / odds[tested], reports, comparisons), subject=outcome)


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


def _check_outcome(outcome: int | None, lengths: Ints) -> None:
    if (row := first((lengths >= 2) & ((outcome or 0) >= lengths))) is not None:
        problem = f"but market {row} has {lengths[row]} outcomes, numbered from 0."
        raise InvalidRequestError("no_such_outcome", problem, "outcome", value=outcome)


def _name_outcome(markets: Markets, outcome: int | None) -> str:
    if outcome is None:
        return "the favourite"
    label = f" ({quote(markets.outcomes[outcome])})" if markets.outcomes else ""
    return f"outcome {outcome}{label}"
