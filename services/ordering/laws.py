"""The distributions of a runner's time about its ability."""

from abc import ABC, abstractmethod
from functools import lru_cache
from math import lgamma, log, sqrt

import numpy as np
from scipy.special import gammainc, gammaincc, gammainccinv, gammaincinv, ndtr, ndtri

from services.arrays import Floats
from services.job import spend

# Tails are cut here, so that dividing by a survival is safe and products do not underflow.
FLOOR = 1e-30


class Law(ABC):
    # The scale on which the law's density changes.
    spread: float

    @abstractmethod
    def evaluate(self, z: Floats) -> tuple[Floats, Floats]:
        """Survival and density."""

    @abstractmethod
    def draw(self, random: np.random.Generator, shape: tuple[int, int]) -> Floats: ...

    @abstractmethod
    def lower_quantile(self, tail: Floats) -> Floats: ...

    @abstractmethod
    def upper_quantile(self, tail: Floats) -> Floats: ...

    @abstractmethod
    def precision(self, runners: int) -> float:
        """1 / variance of a normal curve as narrow as the product of this many densities."""


class Normal(Law):
    spread = 1.0
    _edge = -float(ndtri(FLOOR))

    def evaluate(self, z: Floats) -> tuple[Floats, Floats]:
        z = z.clip(-self._edge, self._edge)
        return ndtr(-z), np.exp(z * z * -0.5 - log(2 * np.pi) / 2)

    def draw(self, random: np.random.Generator, shape: tuple[int, int]) -> Floats:
        return random.standard_normal(shape)

    def lower_quantile(self, tail: Floats) -> Floats:
        return np.asarray(ndtri(tail))

    def upper_quantile(self, tail: Floats) -> Floats:
        return -self.lower_quantile(tail)

    def precision(self, runners: int) -> float:
        return runners


class LogGamma(Law):
    """ln(G / shape) for G ~ Gamma(shape).

    The incomplete gamma function is slow, so ln survival is tabulated, as cubic pieces that
    match its value and slope at each knot. They are good to about 1e-11, relative.
    """

    def __init__(self, shape: float) -> None:
        self.shape, self.spread = shape, 1 / sqrt(shape + 1)
        self._log_constant = shape * log(shape) - shape - lgamma(shape)
        self._first = log(gammaincinv(shape, FLOOR) / shape)
        self._last = log(gammainccinv(shape, FLOOR) / shape)
        self._spacing = 0.008 * self.spread
        pieces = (self._last - self._first) / self._spacing
        spend(30 * pieces)
        self._knots = self._first + self._spacing * np.arange(pieces + 2)
        times, early = shape * np.exp(self._knots), self._knots < 0
        value = np.concatenate(
            [np.log1p(-gammainc(shape, times[early])), np.log(gammaincc(shape, times[~early]))]
        )
        slope = -self._density(self._knots) * np.exp(-value) * self._spacing
        rise, before, after = np.diff(value), slope[:-1], slope[1:]
        self._cubic = (before + after - 2 * rise, 3 * rise - 2 * before - after, before, value)
        self._cumulative_hazard = -value

    def _density(self, z: Floats) -> Floats:
        return np.exp((z + 1 - np.exp(z)) * self.shape + self._log_constant)

    def evaluate(self, z: Floats) -> tuple[Floats, Floats]:
        z = z.clip(self._first, self._last)
        offset = (z - self._first) * (1 / self._spacing)
        piece = offset.astype(np.intp)
        offset -= piece
        log_survival = self._cubic[0].take(piece)
        for coefficients in self._cubic[1:]:
            log_survival *= offset
            log_survival += coefficients.take(piece)
        return np.exp(log_survival), self._density(z)

    def draw(self, random: np.random.Generator, shape: tuple[int, int]) -> Floats:
        return np.log(random.standard_gamma(self.shape, shape) / self.shape)

    def lower_quantile(self, tail: Floats) -> Floats:
        hazard = -np.log1p(-np.minimum(tail, 1 - 1e-16))
        return np.asarray(np.interp(hazard, self._cumulative_hazard, self._knots))

    def upper_quantile(self, tail: Floats) -> Floats:
        return np.asarray(np.interp(-np.log(tail), self._cumulative_hazard, self._knots))

    def precision(self, runners: int) -> float:
        # The spectrum of a log-gamma density has heavier tails than a normal's; the 7 covers them.
        return runners * self.shape + 7


NORMAL = Normal()
log_gamma = lru_cache(maxsize=16)(LogGamma)
