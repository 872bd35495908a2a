"""The options that price tomorrow's races. What the results cannot support stays at its default."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from services.errors import NoSolutionError, NotEstimableError
from services.inference import Estimate
from services.margins.method import Method
from services.notices import Notice, WarningCode
from services.ordering.model import Goal, OrderModel
from services.ordering.running_times import Henery, Stern
from services.ordering.sequential import Discount, Harville
from services.races.bias import Bias
from services.races.sample import Sample

# Tracks differ by less than this, so an estimate with a larger error prices worse than a default.
_VAGUE_EXPONENT = 0.2
_LEAST_RACES = 100
# Runners' numbers, read as positions, give up to about 0.35 where they follow the handicap.
_LEAST_BETA = 0.5
# A full field with a 500/1 outsider, and an odds-on favourite.
_ORDINARY_FIELDS = (np.geomspace(0.33, 0.002, 14), np.append(0.85, np.geomspace(0.07, 0.003, 7)))


@dataclass(frozen=True)
class Pricing:
    """The options that price a race as the fit found. Merge them into the request."""

    method: Method
    """The method that the models were fitted on."""
    beta: float | None
    """Its exponent, if it is `beta`."""
    gross_margin: float
    """As in the request."""
    model: OrderModel
    """The best model, unless a warning says why not."""


def choose_beta(bias: Bias, warnings: list[Notice]) -> float:
    beta, error = bias.beta.estimate, bias.beta.std_error or np.inf
    if bias.test.rejected and beta < max(2 * error, _LEAST_BETA):
        raise NotEstimableError(
            "unrelated_results",
            f"The fitted beta is {beta:.2g}, so favourites win far less often than any market "
            "would allow. Check that each runner has its own finishing position, and not a "
            "runner's number or a draw.",
            "finishes",
        )
    if bias.test.rejected or (error <= _VAGUE_EXPONENT and beta > 0):
        return beta
    detail = (
        f"The fitted beta, {beta:.2f} with a standard error of {error:.2f}, is too uncertain to "
        "price with. The order models and pricing use 1. Send more races."
    )
    warnings.append(Notice(WarningCode.FEW_EVENTS, detail))
    return 1.0


def choose_model(
    ranked: Sequence[tuple[OrderModel, Sequence[Estimate]]], fitted: Sample, warnings: list[Notice]
) -> OrderModel:
    """The best of the fits, each a model and its estimates, that is safe; or else Henery's."""
    # Harville's model is fitted as a baseline, so it must not win for want of a rival.
    if len(ranked) == 1:
        return Henery()
    if (races := int((fitted.depths > 1).sum())) < _LEAST_RACES:
        detail = (
            f"Choosing an order model takes {_LEAST_RACES} races with a second place, and there "
            f'are {races}. So pricing has the default model, "henery".'
        )
        warnings.append(Notice(WarningCode.FEW_EVENTS, detail))
        return Henery()
    best, *others = ranked
    if (flaw := _find_flaw(*best)) is None:
        return best[0]
    sound = (fit[0] for fit in others if fit[0] != Harville() and _find_flaw(*fit) is None)
    model = next(sound, Henery())
    detail = f'The best fit {flaw}, so pricing has "{model.name}" in its place.'
    warnings.append(Notice(WarningCode.NOT_ESTIMABLE, detail))
    return model


def _find_flaw(model: OrderModel, estimates: Sequence[Estimate]) -> str | None:
    # Stern's model is an ordinary one at every shape, its bounds included.
    if isinstance(model, Stern):
        return None
    vaguest = _VAGUE_EXPONENT if isinstance(model, Discount) else np.inf
    for estimate in estimates:
        if estimate.std_error is None or estimate.std_error > vaguest:
            return f"leaves {estimate.name} on a bound or too uncertain"
    try:
        for field in _ORDINARY_FIELDS:
            model.solve(field[None] / field.sum(), Goal(3)).ranks(3)
    except NoSolutionError:
        return "cannot price an ordinary race with a long outsider or a short favourite"
    return None
