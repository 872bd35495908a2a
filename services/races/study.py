"""Everything that `/calibrate/races` reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from services.arrays import Floats
from services.dropping import Dropped, Ledger
from services.errors import InvalidRequestError, NoSolutionError, NotEstimableError, check_length
from services.inference import ChiSquare, Estimate
from services.margins.method import Method, Terms
from services.margins.screening import booksum_warnings, price_sample
from services.notices import Notice, WarningCode
from services.odds.reading import Markets
from services.ordering.model import OrderModel
from services.races.bias import Bias, GroupBias, fit_bias, fit_bias_by_group
from services.races.likelihood import Likelihood
from services.races.models import Family, FitName, Fitter, fits_of
from services.races.sample import Sample, build_sample

# progress(done, total, stage)
Progress = Callable[[int, int, str], None]


@dataclass(frozen=True)
class RacePlan:
    method: Method
    terms: Terms
    depth: int
    models: Sequence[Family]
    holdout: float
    alpha: float


@dataclass(frozen=True)
class ModelFit:
    name: FitName
    model: OrderModel
    parameters: list[Estimate]
    log_likelihood: float
    aic: float
    baseline: FitName | None
    test: ChiSquare | None
    holdout_log_likelihood: float | None


@dataclass(frozen=True)
class Pricing:
    method: Method
    beta: float | None
    gross_margin: float
    model: OrderModel


@dataclass(frozen=True)
class RaceStudy:
    races: int
    holdout_races: int
    truncated: int
    dropped: list[Dropped]
    depth: int
    bias: Bias
    bias_by_group: list[GroupBias] | None
    models: list[ModelFit]
    best: FitName
    pricing: Pricing
    warnings: list[Notice]


def study_races(
    markets: Markets,
    finishes: Floats,
    groups: Sequence[str] | None,
    plan: RacePlan,
    ledger: Ledger,
    progress: Progress,
) -> RaceStudy:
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
    terms = plan.terms
    if plan.method is Method.BETA and terms.beta is None:
        terms = terms._replace(beta=_usable(bias))
    fair = price_sample(markets, plan.method, terms, ledger)
    sample = build_sample(fair.probabilities, markets.lengths, finishes, plan.depth, ledger)
    training, held_out = sample.split(int(ledger.kept[last_fitted].sum()))
    if not len(training):
        raise ledger.explain(f'The method "{plan.method}" prices none of the races.')
    models = _fit_models(training, held_out, plan, warnings, progress)
    scored = [fit for fit in models if fit.holdout_log_likelihood is not None]
    best = min(scored or models, key=lambda fit: -(fit.holdout_log_likelihood or -fit.aic))
    return RaceStudy(
        races=len(sample),
        holdout_races=len(held_out),
        truncated=int((sample.depths < np.minimum(plan.depth, sample.lengths - 1)).sum()),
        dropped=ledger.summary(),
        depth=plan.depth,
        bias=bias,
        bias_by_group=by_group,
        models=models,
        best=best.name,
        pricing=Pricing(plan.method, terms.beta, terms.gross_margin, best.model),
        warnings=warnings,
    )


def _fit_bias(training: Sample, held_out: int, plan: RacePlan, ledger: Ledger) -> Bias:
    try:
        bias = fit_bias(training, plan.alpha)
    except NotEstimableError as error:
        after = f" with {held_out:,} held out" if held_out else ""
        raise ledger.explain(f"The bias cannot be fitted{after}: {error.detail}.") from None
    if plan.holdout and not held_out:
        raise InvalidRequestError(
            f"holdout is {plan.holdout:g}, which keeps none of {len(training)} races out.",
            "holdout",
        )
    if bias.beta.estimate < 0 and bias.test.rejected:
        raise InvalidRequestError(
            "The results look reversed: longshots win more often than favourites. "
            "Check the format of the prices, and the positions.",
            "finishes",
        )
    return bias


def _usable(bias: Bias) -> float:
    if bias.beta.estimate <= 0:
        raise NotEstimableError(
            f"The fitted beta is {bias.beta.estimate:.3g}, so these races are too few to show that "
            'favourites win more often. Send more, or set method to "basic".',
            "method",
        )
    return bias.beta.estimate


def _fit_models(
    training: Sample, held_out: Sample, plan: RacePlan, warnings: list[Notice], progress: Progress
) -> list[ModelFit]:
    names, done = fits_of(plan.models), 0
    fitter = Fitter(training, plan.alpha, warnings, lambda: progress(done, len(names), names[done]))
    score = Likelihood(held_out) if len(held_out) else None
    models = []
    for done, name in enumerate(names):
        progress(done, len(names), name)
        try:
            fit = fitter.fit(name)
        except NotEstimableError as error:
            detail = f"There is no {name} fit: {error.detail}."
            warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
            continue
        try:
            held = score(fit.model) if score else None
        except NoSolutionError:
            held, detail = None, f"The {name} fit cannot price one of the held-out races."
            warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
        aic = 2 * len(fit.parameters) - 2 * fit.log_likelihood
        models.append(ModelFit(name=name, aic=aic, holdout_log_likelihood=held, **vars(fit)))
    progress(len(names), len(names), "finished")
    return models
