"""The blend of sources that best predicts the winners (Benter, 1994)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from services.arrays import Floats, Mask, count_by_row, first
from services.errors import NotEstimableError, quote
from services.inference import ROWS_PER_COEFFICIENT, estimate, paired_difference
from services.job import spend
from services.logit import ConditionalLogit, Maximum
from services.notices import Notice, WarningCode
from services.sources.results import Blend, BlendHoldout
from services.sources.sample import Sample

_FEWEST_HELD_OUT = 10


def build_model(sample: Sample, intercepts: int) -> ConditionalLogit:
    """A column for each outcome after the first, if they have intercepts; then each source's."""
    starter, markets = sample.chances[0] > 0, len(sample.lengths)
    columns = np.empty((intercepts + len(sample.chances), int(starter.sum())))
    np.log(sample.chances.compress(starter, axis=1), out=columns[intercepts:])
    if intercepts:
        columns[:intercepts] = np.tile(np.eye(intercepts + 1)[1:], markets)[:, starter]
    winners = np.cumsum(starter)[sample.winners] - 1
    return ConditionalLogit(columns, count_by_row(starter, sample.lengths), winners)


def fit_blend(
    sample: Sample, labels: Sequence[str], held_out: Mask, warnings: list[Notice]
) -> Blend | None:
    """`labels` name the outcomes that have an intercept, which are all but the first, or none."""
    intercepts = len(labels)
    _check_outcomes(sample, intercepts)
    model = build_model(sample, intercepts)
    if repeat := _find_repeat(sample, model, intercepts):
        warnings.append(repeat)
        return None
    found = _maximise(model, sample, intercepts)
    if found is None or found.covariance is None:
        raise NotEstimableError("separation", _explain_separation(sample, intercepts))
    # The holdout builds models as large as this one.
    del model
    values, errors = found.coefficients.tolist(), np.sqrt(np.diag(found.covariance)).tolist()
    # A lone source is tested for bias, and each of several for adding anything.
    null_exponent = 1.0 if len(sample.names) == 1 else 0.0
    nulls = [0.0] * intercepts + [null_exponent] * len(sample.names)
    estimates = list(map(estimate, [*labels, *sample.names], values, errors, nulls))
    holdout = _score_holdout(sample, intercepts, held_out) if held_out.any() else None
    if held_out.any() and holdout is None:
        detail = (
            f"There is no holdout: {(~held_out).sum():,} markets to fit and {held_out.sum():,} to "
            "score are too few."
        )
        warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
    return Blend(estimates[intercepts:], estimates[:intercepts], found.log_likelihood, holdout)


def _maximise(model: ConditionalLogit, sample: Sample, intercepts: int) -> Maximum | None:
    sources = len(sample.names)
    spend(10 * sample.chances.size, calls=1000)
    mean = np.append(np.zeros(intercepts), np.full(sources, 1 / sources))
    return model.fit(mean) or model.fit(np.zeros(len(mean)))


def _score_holdout(sample: Sample, intercepts: int, held_out: Mask) -> BlendHoldout | None:
    earlier, last = sample.take(~held_out), sample.take(held_out)
    needed = ROWS_PER_COEFFICIENT * (intercepts + len(sample.names))
    if len(earlier.lengths) < needed or len(last.lengths) < _FEWEST_HELD_OUT:
        return None
    model = build_model(earlier, intercepts)
    found = _maximise(model, earlier, intercepts) if model.find_redundant() is None else None
    if found is None:
        return None
    best = int(earlier.losses().sum(axis=1).argmin())
    losses = -build_model(last, intercepts).log_chances(found.coefficients)
    difference = paired_difference(losses - last.losses()[best])
    return BlendHoldout(len(losses), sample.names[best], *difference)


def _check_outcomes(sample: Sample, intercepts: int) -> None:
    wins = np.bincount(sample.results, minlength=intercepts + 1)
    if intercepts and (outcome := first(wins == 0)) is not None:
        raise NotEstimableError(
            "separation",
            f"Outcome {outcome} never wins, so the intercepts are infinite (separation). If the "
            "order of the outcomes was set by the results, set intercepts to false.",
        )


def _find_repeat(sample: Sample, model: ConditionalLogit, intercepts: int) -> Notice | None:
    names, advice = list(map(quote, sample.names)), "so there is no blend. Leave it out."
    for (one, p), (other, q) in combinations(zip(names, sample.chances, strict=True), 2):
        spend(calls=10)
        # The first few outcomes tell most pairs apart.
        if _are_same(p[:100], q[:100]) and _are_same(p, q):
            detail = f"The source {other} is the same as {one}, {advice}"
            return Notice(WarningCode.IDENTICAL_SOURCES, detail)
    if (column := model.find_redundant()) is None:
        return None
    source = column - intercepts
    if build_model(sample.alone(source), intercepts).find_redundant() is not None:
        detail = f"The source {names[source]} says the same of every market, {advice}"
        return Notice(WarningCode.NOT_ESTIMABLE, detail)
    detail = f"The source {names[source]} is itself a blend of those before it, {advice}"
    return Notice(WarningCode.IDENTICAL_SOURCES, detail)


def _are_same(p: Floats, q: Floats) -> bool:
    """But for rounding, to which a blend would give huge exponents of opposite sign."""
    return bool((abs(p - q) <= np.minimum(1e-3, 0.1 * p)).all())


def _explain_separation(sample: Sample, intercepts: int) -> str:
    culprit = "The sources together predict"
    for index, name in enumerate(sample.names):
        alone = sample.alone(index)
        if _maximise(build_model(alone, intercepts), alone, intercepts) is None:
            culprit = f"The source {quote(name)} predicts"
            break
    return (
        f"{culprit} the winners perfectly, at least in some markets, so the exponents are infinite "
        "(separation). Give more markets, and only forecasts that were made before the results."
    )


def is_reversed(sample: Sample, source: int, z: float) -> bool:
    """Whether its favourites win less often than a blind guess, by `z` standard errors."""
    score, information = build_model(sample.alone(source), 0).derivatives(np.zeros(1))
    return bool(score[0] < -z * np.sqrt(max(information[0, 0], 1e-9)))
