"""Which of several sources predicts best, and what each adds to the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from services.arrays import Mask
from services.calibration.design import KNOT_QUANTILES
from services.calibration.whole_market import check_results, count_intercepts, score_markets
from services.dropping import Ledger
from services.errors import InvalidRequestError, quote
from services.inference import ROWS_PER_COEFFICIENT, critical_value, paired_difference
from services.job import spend
from services.margins.method import Method, Terms, check_terms
from services.notices import Notice, WarningCode
from services.sources.blending import apply_recipe, measure_gaps
from services.sources.fitting import fit_blend, is_reversed
from services.sources.forecaster import Forecaster, measure_markets
from services.sources.results import Blend, Recipe, SourceComparison, SourceScores
from services.sources.sample import Evidence, Pricing, Sample, build_sample
from services.sources.summary import summarise


@dataclass(frozen=True)
class ComparisonPlan:
    method: Method = Method.SHIN
    terms: Terms = field(default_factory=Terms)
    holdout: float = 0.3
    alpha: float = 0.01
    intercepts: bool = True


def compare_rows(
    forecasters: Sequence[Forecaster], results: Sequence[float | None], plan: ComparisonPlan
) -> SourceComparison:
    evidence = Evidence(forecasters, np.array(results, float), Ledger(len(results)))
    return compare_sources(evidence, plan)


def compare_sources(evidence: Evidence, plan: ComparisonPlan) -> SourceComparison:
    check_terms([plan.method], plan.terms)
    lengths, ledger = measure_markets(evidence.forecasters), evidence.ledger
    check_results(evidence.results, lengths)
    sample, pricings = build_sample(evidence, lengths, plan.method, plan.terms)
    n = len(sample.lengths)
    intercepts = count_intercepts(sample.lengths, n > 0 and evidence.ordered and plan.intercepts)
    _check_enough(sample, intercepts, pricings, ledger)
    warnings = [
        Notice(notice.code, f"{quote(name)}: {notice.detail}")
        for name, pricing in zip(sample.names, pricings, strict=True)
        for notice in pricing.warnings
    ]
    warnings += _check_directions(sample, evidence.forecasters, plan.alpha)
    scores = _score(sample, pricings, intercepts, ledger.kept, plan.alpha)
    if not evidence.ordered:
        scores = [replace(score, rps=None) for score in scores]
    outcomes = _label_outcomes(sample, evidence.outcomes)
    labels = outcomes[1:] if intercepts else []
    blend = fit_blend(sample, labels, _hold_out(evidence, plan.holdout), warnings)
    summary = summarise(scores, sample.losses(), blend, plan.alpha)
    return SourceComparison(
        n=n,
        dropped=ledger.summary(),
        alpha=plan.alpha,
        summary=" ".join([*summary, *ledger.describe()]),
        best=min(scores, key=lambda score: score.log_loss).name,
        sources=scores,
        blend=blend,
        recipe=_write_recipe(blend, sample, outcomes, plan) if blend else None,
        warnings=warnings,
    )


def _check_enough(sample: Sample, intercepts: int, pricings: list[Pricing], ledger: Ledger) -> None:
    n, needed = len(sample.lengths), ROWS_PER_COEFFICIENT * (len(pricings) + intercepts)
    if n < needed:
        names, unpriced = list(map(quote, sample.names)), [p.unpriced for p in pricings]
        cause = f"Only {n:,} markets are priced by {', '.join(names)}, and {needed} are needed."
        if most := max(unpriced):
            cause += f" The source {names[unpriced.index(most)]} cannot price {most:,}."
        raise ledger.explain(cause)


def _check_directions(
    sample: Sample, forecasters: Sequence[Forecaster], alpha: float
) -> list[Notice]:
    warnings = []
    for index, source in enumerate(forecasters):
        if is_reversed(sample, index, critical_value(alpha)):
            detail = (
                f"The likelier an outcome is in the source {quote(source.name)}, the less often it "
                "happens. Its outcomes, or the results, are probably in another order."
            )
            # A forecaster can be that bad. A bookmaker cannot.
            if source.gives_odds:
                raise InvalidRequestError("results_reversed", detail, "sources")
            warnings.append(Notice(WarningCode.RESULTS_REVERSED, detail))
    return warnings


def _score(
    sample: Sample, pricings: list[Pricing], intercepts: int, kept: Mask, alpha: float
) -> list[SourceScores]:
    scores, losses, winners = [], sample.losses(), sample.winners
    sizes = np.count_nonzero(np.bincount(sample.lengths))
    for index, (p, pricing) in enumerate(zip(sample.chances, pricings, strict=True)):
        spend(20 * len(p), calls=300 + 50 * int(sizes))
        market = score_markets(p, sample.lengths, winners, intercepts, KNOT_QUANTILES, alpha)
        booksum = None if pricing.booksum is None else float(pricing.booksum[kept].mean())
        against_first = paired_difference(losses[index] - losses[0]) if index else (None,) * 3
        own = market.log_loss, market.brier, market.rps, booksum, market.test
        scores.append(SourceScores(sample.names[index], pricing.unpriced, *own, *against_first))
    return scores


def _label_outcomes(sample: Sample, given: Sequence[str]) -> list[str]:
    """Empty unless every market has the same few outcomes, as matches do and races do not."""
    after_first = count_intercepts(sample.lengths, positions_matter=True)
    if not after_first:
        return []
    return list(given) or [f"outcome {index}" for index in range(after_first + 1)]


def _hold_out(evidence: Evidence, share: float) -> Mask:
    """Which of the kept markets are the latest."""
    kept = evidence.ledger.kept
    n = int(kept.sum())
    order = np.arange(n) if evidence.days is None else evidence.days[kept].argsort(kind="stable")
    held_out = np.zeros(n, bool)
    if share > 0:
        held_out[order[-max(round(share * n), 1) :]] = True
    return held_out


def _write_recipe(
    blend: Blend, sample: Sample, outcomes: list[str], plan: ComparisonPlan
) -> Recipe:
    recipe = Recipe(
        method=plan.method,
        gross_margin=plan.terms.gross_margin,
        beta=plan.terms.beta,
        exponents={exponent.name: exponent.estimate for exponent in blend.exponents},
        intercepts=[0.0, *(a.estimate for a in blend.intercepts)] if blend.intercepts else [],
        outcomes=outcomes,
    )
    blended = apply_recipe(recipe, sample.chances, sample.lengths)
    widest = float(measure_gaps(blended, sample.chances).max())
    return replace(recipe, max_gap=min(max(1.5 * widest, 0.1), 1.0))
