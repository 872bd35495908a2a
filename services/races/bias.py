"""The favourite-longshot bias: true win probabilities are P^β / ΣP^β (Lo and Bacon-Shone)."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from services.errors import NotEstimableError, quote
from services.inference import Estimate, Test, chi_square, estimate
from services.names import gather_names
from services.notices import Notice, WarningCode
from services.races.exponents import fit_exponent
from services.races.sample import Sample

_BOUNDS = (-20.0, 20.0)
_GROUPS_NAMED = 20


class RiskAttitude(StrEnum):
    """What β says of bettors' utility. `risk_loving` means that longshots are overbet."""

    RISK_LOVING = "risk_loving"
    RISK_NEUTRAL = "risk_neutral"
    RISK_AVERSE = "risk_averse"


@dataclass(frozen=True)
class Bias:
    """The favourite-longshot bias: the true win probabilities are P^β / ΣP^β."""

    beta: Estimate
    """Above 1, longshots are overbet. Use it in the method `beta`."""
    test: Test
    """The likelihood ratio against β = 1."""
    risk_attitude: RiskAttitude
    """`risk_neutral` unless the test rejects."""
    arrow_pratt: float
    """Relative risk aversion, −(β − 1)."""


@dataclass(frozen=True)
class GroupBias:
    """The bias in one group of races."""

    group: str
    """Its label."""
    races: int
    """Its races in the fit."""
    bias: Bias | None
    """Null, with a warning, if those races cannot support a fit."""


def fit_bias(sample: Sample, alpha: float) -> Bias:
    beta = fit_exponent(sample, _BOUNDS)
    if beta.std_error is None:
        raise NotEstimableError(
            "separation", "the prices all but determine the winners, so beta is infinite"
        )
    test = chi_square(2 * beta.gain, 1, alpha)
    leaning = RiskAttitude.RISK_LOVING if beta.value > 1 else RiskAttitude.RISK_AVERSE
    attitude = leaning if test.rejected else RiskAttitude.RISK_NEUTRAL
    return Bias(estimate("beta", beta.value, beta.std_error, 1.0), test, attitude, 1 - beta.value)


def fit_bias_by_group(
    sample: Sample, labels: Sequence[str], alpha: float, warnings: list[Notice]
) -> list[GroupBias]:
    """`labels` may go on past the sample, to races that are held out."""
    names = gather_names(labels)
    members: dict[str, list[int]] = {label: [] for label in names.spellings}
    for race, label in enumerate(names.spell(np.arange(len(sample)))):
        members[label].append(race)
    groups, failures = [], []
    for label, races in members.items():
        try:
            bias = fit_bias(sample.take(np.array(races, int)), alpha)
            groups.append(GroupBias(label, len(races), bias))
        except NotEstimableError as error:
            groups.append(GroupBias(label, len(races), None))
            failures.append(f"{quote(label)} ({error.problem})")
    if failures:
        named = "; ".join(failures[:_GROUPS_NAMED])
        detail = f"There is no beta for {len(failures):,} of the groups: {named}."
        warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
    return groups
