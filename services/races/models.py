"""Maximum likelihood for each order model, with the win probabilities held fixed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from services.errors import NotEstimableError
from services.inference import Estimate, Test, chi_square, estimate
from services.notices import Notice, WarningCode
from services.ordering.model import ModelName, OrderModel
from services.ordering.running_times import ExtendedHenery, Henery, Stern
from services.ordering.sequential import Discount, Harville
from services.races.exponents import fit_exponent
from services.races.likelihood import Likelihood
from services.races.sample import Sample
from services.races.search import Axis, Point, maximise


class FitName(StrEnum):
    """A fitted model. The family `extended_henery` gives three."""

    HARVILLE = ModelName.HARVILLE.value
    DISCOUNT = ModelName.DISCOUNT.value
    HENERY = ModelName.HENERY.value
    STERN = ModelName.STERN.value
    GAMMA = "extended_henery_gamma"
    GAMMA_DELTA = "extended_henery_gamma_delta"
    KAPPA = "extended_henery_kappa"

    @property
    def family(self) -> ModelName:
        return next(name for name in ModelName if self.startswith(name))


# The likelihood is close to quadratic in 1/√shape, which is 0 for Henery's model.
_SHAPE = Axis("shape", 1000**-0.5, 0.5**-0.5, unit=0.05, null_value=None, power=-2)
_GAMMA = Axis("gamma", -2, 2, unit=0.2, null_value=0.0)
_DELTA = Axis("delta", -1.5, 3, unit=0.4, null_value=None)
_KAPPA = Axis("kappa", -0.3, 0.3, unit=0.025, null_value=0.0)
_DOUBTS = {
    WarningCode.FLAT_LIKELIHOOD: "the likelihood is too flat in it",
    WarningCode.ESTIMATE_ON_BOUND: "the fit is on the edge of the range searched",
}


@dataclass(frozen=True)
class Fitted:
    model: OrderModel
    parameters: list[Estimate]
    log_likelihood: float
    baseline: FitName | None = None
    test: Test | None = None


def fits_of(families: Sequence[str]) -> list[FitName]:
    """Harville first, then the entries of each family in the order given."""
    names = (name for family in families for name in FitName if name.family == family)
    return list(dict.fromkeys([FitName.HARVILLE, *names]))


class Fitter:
    """`tick` is called before each evaluation of a likelihood."""

    def __init__(
        self, sample: Sample, alpha: float, warnings: list[Notice], tick: Callable[[], None]
    ) -> None:
        self._sample, self._alpha, self._warnings, self._tick = sample, alpha, warnings, tick
        self._fitted: dict[FitName, Fitted] = {}

    def fit(self, name: FitName) -> Fitted:
        if name not in self._fitted:
            self._fitted[name] = self._fit(name)
        return self._fitted[name]

    @cached_property
    def _likelihood(self) -> Likelihood:
        return Likelihood(self._sample)

    def _fit(self, name: FitName) -> Fitted:
        if name is not FitName.HARVILLE and self._sample.depths.max() < 2:
            raise NotEstimableError(
                "too_few_rows", "no race shows a second place, and the models agree on the first"
            )
        match name:
            case FitName.HARVILLE:
                return Fitted(Harville(), [], self._likelihood(Harville()))
            case FitName.HENERY:
                return Fitted(Henery(), [], self._likelihood(Henery()))
            case FitName.DISCOUNT:
                return self._fit_discount()
            case FitName.STERN:
                return self._search(name, FitName.HARVILLE, _stern, [_SHAPE], self._guess_stern())
            case FitName.GAMMA:
                return self._search(name, FitName.HENERY, _correlated, [_GAMMA], (0.0,))
            case FitName.GAMMA_DELTA:
                start = (self.fit(FitName.GAMMA).parameters[0].estimate, 0.0)
                return self._search(name, FitName.HENERY, _correlated, [_GAMMA, _DELTA], start)
            case FitName.KAPPA:
                return self._search(name, FitName.HENERY, _unequal, [_KAPPA], (0.0,))

    def _guess_stern(self) -> Point:
        """The top of the parabola through Henery's model, Harville's, and one between them."""
        middle = 0.3
        henery, harville = (self.fit(n).log_likelihood for n in (FitName.HENERY, FitName.HARVILLE))
        heights = [henery, self._likelihood(_stern(middle)), harville]
        square, linear, _ = np.polyfit([0, middle, 1], heights, 2).tolist()
        return (-linear / (2 * square) if square < 0 else middle,)

    def _fit_discount(self) -> Fitted:
        parameters, gain = [], 0.0
        for position in range(2, int(self._sample.depths.max()) + 1):
            label = {2: "lambda", 3: "tau"}.get(position, f"exponent_{position}")
            try:
                exponent = fit_exponent(self._sample.contests_for(position), (0.0, 5.0))
            except NotEstimableError as error:
                raise NotEstimableError(
                    "too_few_rows", f"for position {position}, {error.problem}"
                ) from None
            parameters.append(estimate(label, exponent.value, exponent.std_error, 1.0))
            gain += exponent.gain
        for parameter in parameters:
            if parameter.std_error is None:
                self._doubt(FitName.DISCOUNT, parameter.name, WarningCode.ESTIMATE_ON_BOUND)
        model = Discount(exponents=[parameter.estimate for parameter in parameters])
        log_likelihood = self.fit(FitName.HARVILLE).log_likelihood + gain
        return self._against(FitName.HARVILLE, model, parameters, log_likelihood)

    def _search(
        self,
        name: FitName,
        baseline: FitName,
        build: Callable[..., OrderModel],
        axes: Sequence[Axis],
        start: Point,
    ) -> Fitted:
        def log_likelihood(point: Point) -> float:
            self._tick()
            return self._likelihood(build(*point))

        best, parameters = maximise(log_likelihood, axes, start), []
        model = build(*best.point)
        for axis, x, error in zip(axes, best.point, best.std_errors, strict=True):
            std_error = None
            if isinstance(error, WarningCode):
                self._doubt(name, axis.name, error)
            else:
                std_error = error * abs(axis.power * x ** (axis.power - 1))
            value = getattr(model, axis.name)
            parameters.append(estimate(axis.name, value, std_error, axis.null_value))
        return self._against(baseline, model, parameters, best.log_likelihood)

    def _against(
        self, baseline: FitName, model: OrderModel, parameters: list[Estimate], reached: float
    ) -> Fitted:
        ratio = 2 * (reached - self.fit(baseline).log_likelihood)
        test = chi_square(ratio, len(parameters), self._alpha)
        return Fitted(model, parameters, reached, baseline, test)

    def _doubt(self, name: FitName, parameter: str, code: WarningCode) -> None:
        detail = f"In {name}, {parameter} has no standard error: {_DOUBTS[code]}."
        self._warnings.append(Notice(code, detail))


def _stern(spread: float) -> Stern:
    # Rounding keeps an estimate on a bound inside the range that /ordering accepts.
    return Stern(shape=round(spread**_SHAPE.power, 9))


def _correlated(gamma: float, delta: float = 0.0) -> ExtendedHenery:
    return ExtendedHenery(delta=delta, gamma=gamma)


def _unequal(kappa: float) -> ExtendedHenery:
    return ExtendedHenery(kappa=kappa)
