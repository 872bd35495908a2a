"""A track's bias and order models, from its races' odds and results."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import inf
from typing import Annotated

import numpy as np
from annotated_types import Interval, Len

from services.arrays import Floats, check_rows
from services.dropping import Dropped, Ledger, Source
from services.errors import InvalidRequestError, NoSolutionError, NotEstimableError, check_length
from services.inference import Estimate, Test
from services.job import report_progress
from services.margins.method import Method, Terms, check_terms
from services.margins.screening import booksum_warnings, price_sample
from services.notices import Notice, WarningCode
from services.odds import Markets, PriceRows, read_markets
from services.ordering.model import OrderModel
from services.races.bias import Bias, GroupBias, fit_bias, fit_bias_by_group
from services.races.checks import LEAST_EXPECTED, CheckedBet, ModelCheck, check_model
from services.races.likelihood import Likelihood
from services.races.models import FitName, Fitter, fits_of
from services.races.pricing import Pricing, choose_beta, choose_model
from services.races.sample import Sample, build_sample, read_finishes


@dataclass(frozen=True)
class RacePlan:
    method: Method
    terms: Terms
    depth: int
    models: Sequence[str]
    holdout: float
    alpha: float
    checks: bool = False


@dataclass(frozen=True)
class ModelFit:
    """An order model, fitted with the win probabilities held fixed."""

    name: FitName
    """The fit."""
    model: OrderModel
    """Ready to paste into `/ordering` or `/stake`."""
    parameters: list[Estimate]
    """Its free parameters."""
    log_likelihood: float
    """Of the observed positions, the first included."""
    aic: float
    """Akaike's criterion. Lower is better."""
    baseline: FitName | None
    """The simpler model that it is tested against."""
    test: Test | None
    """The likelihood ratio against `baseline`."""
    holdout_log_likelihood: float | None
    """On the held-out races, if there are any."""
    checks: Annotated[list[ModelCheck], Len(0, len(CheckedBet))] | None = None
    """If asked for: on the held-out races, or without a holdout on those fitted."""


@dataclass(frozen=True, kw_only=True)
class RaceStudy:
    """A track's bias, and the order model that fits its results."""

    source: Source | None = None
    """For an upload, what was read."""
    races: int
    """The races used, those held out included."""
    holdout_races: int
    """How many of them were held out."""
    truncated: int
    """How many of them a dead heat or a gap cut short."""
    dropped: list[Dropped]
    """Everything that was left out, by reason."""
    depth: int
    """The positions asked for."""
    alpha: Annotated[float, Interval(gt=0, lt=1)] = 0.01
    """The level of the tests."""
    bias: Bias
    """Over all the fitted races."""
    bias_by_group: list[GroupBias] | None
    """Sorted by label; null without groups."""
    models: Annotated[list[ModelFit], Len(1, len(FitName))]
    """Harville first."""
    best: FitName
    """The best held-out likelihood, or without a holdout the lowest AIC."""
    pricing: Pricing | None = None
    """For `/ordering` and `/stake`. Every fit has it; only a saved report may not."""
    warnings: list[Notice]


def study_rows(
    odds: PriceRows,
    finishes: Sequence[Sequence[float | None]],
    groups: Sequence[str] | None,
    plan: RacePlan,
) -> RaceStudy:
    check_rows(odds.lengths, "races", "odds")
    markets, positions = (
        read_markets(*odds, plan.terms.format),
        read_finishes(finishes, odds.lengths),
    )
    return study_races(markets, positions, groups, plan, Ledger(len(odds.lengths)))


def study_races(
    markets: Markets, finishes: Floats, groups: Sequence[str] | None, plan: RacePlan, ledger: Ledger
) -> RaceStudy:
    fits_beta = plan.method is Method.BETA and plan.terms.beta is None
    check_terms([] if fits_beta else [plan.method], plan.terms)
    if groups is not None:
        check_length(len(groups), len(markets.lengths), "races", "groups")
    shares = price_sample(markets, Method.BASIC, plan.terms, ledger)
    sample = build_sample(shares.probabilities, markets.lengths, finishes, plan.depth, ledger)
    fitted = len(sample) - round(plan.holdout * len(sample))
    training, last_fitted = sample.split(fitted)[0], np.flatnonzero(ledger.kept)[:fitted]
    bias = _fit_bias(training, len(sample) - fitted, plan, ledger)
    warnings, by_group = booksum_warnings(shares, ledger), None
    if groups is not None:
        labels = list(compress(groups, ledger.kept.tolist()))
        by_group = fit_bias_by_group(training, labels, plan.alpha, warnings)

    # An order model fitted on the shares would absorb the bias, and pricing would count it twice.
    terms = plan.terms._replace(beta=choose_beta(bias, warnings)) if fits_beta else plan.terms
    fair = price_sample(markets, plan.method, terms, ledger)
    sample = build_sample(fair.probabilities, markets.lengths, finishes, plan.depth, ledger)
    training, held_out = sample.split(int(ledger.kept[last_fitted].sum()))
    if not len(training):
        raise ledger.explain(f'The method "{plan.method}" prices none of the races.')
    models = _fit_models(training, held_out, plan, warnings)
    ranked = sorted(models, key=lambda fit: (-(fit.holdout_log_likelihood or -inf), fit.aic))
    model = choose_model([(fit.model, fit.parameters) for fit in ranked], training, warnings)
    return RaceStudy(
        races=len(sample),
        holdout_races=len(held_out),
        truncated=int((sample.depths < np.minimum(plan.depth, sample.lengths - 1)).sum()),
        dropped=ledger.summary(),
        depth=plan.depth,
        alpha=plan.alpha,
        bias=bias,
        bias_by_group=by_group,
        models=models,
        best=ranked[0].name,
        pricing=Pricing(plan.method, terms.beta, terms.gross_margin, model),
        warnings=warnings,
    )


def _fit_bias(training: Sample, held_out: int, plan: RacePlan, ledger: Ledger) -> Bias:
    try:
        bias = fit_bias(training, plan.alpha)
    except NotEstimableError as error:
        after = f" with {held_out:,} held out" if held_out else ""
        raise ledger.explain(f"The bias cannot be fitted{after}: {error.problem}.") from None
    if plan.holdout and not held_out:
        raise InvalidRequestError(
            "too_few_rows",
            f"holdout is {plan.holdout:g}, which keeps none of {len(training)} races out.",
            "holdout",
        )
    if bias.beta.estimate < 0 and bias.test.rejected:
        raise InvalidRequestError(
            "results_reversed",
            "The results look reversed: longshots win more often than favourites. "
            "Check the format of the prices, and the positions.",
            "finishes",
        )
    return bias


def _fit_models(
    training: Sample, held_out: Sample, plan: RacePlan, warnings: list[Notice]
) -> list[ModelFit]:
    names, done = fits_of(plan.models), 0
    fitter = Fitter(
        training, plan.alpha, warnings, lambda: report_progress(done, len(names), names[done])
    )
    score = Likelihood(held_out) if len(held_out) else None
    models = []
    for done, name in enumerate(names):
        report_progress(done, len(names), name)
        try:
            fit = fitter.fit(name)
        except NotEstimableError as error:
            detail = f"There is no {name} fit: {error.problem}."
            warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
            continue
        try:
            held = score(fit.model) if score else None
        except NoSolutionError:
            held, detail = None, f"The {name} fit cannot price one of the held-out races."
            warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
        aic = 2 * len(fit.parameters) - 2 * fit.log_likelihood
        checks = (
            _check(name, fit.model, held_out or training, plan, warnings) if plan.checks else None
        )
        models.append(
            ModelFit(name=name, aic=aic, holdout_log_likelihood=held, checks=checks, **vars(fit))
        )
    report_progress(len(names), len(names), "finished")
    return models


def _check(
    name: FitName, model: OrderModel, sample: Sample, plan: RacePlan, warnings: list[Notice]
) -> list[ModelCheck]:
    try:
        checks = check_model(model, sample, plan.depth, plan.alpha)
    except NoSolutionError:
        detail = f"There are no checks of {name}: it cannot price one of the races."
        warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
        return []
    if missing := [bet for bet, check in checks.items() if check is None]:
        detail = (
            f"There is no check of {name} for {', '.join(missing)}: that needs enough races for "
            f"two bands of probability that each expect {LEAST_EXPECTED} winners."
        )
        warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
    return [check for check in checks.values() if check]
