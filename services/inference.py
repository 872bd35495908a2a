"""The shapes in which every statistical result is reported."""

from dataclasses import dataclass

from scipy.special import chdtrc, ndtr, ndtri

from services.arrays import Floats
from services.results import Chance

# Fewer observations than this for each coefficient cannot support a fit.
ROWS_PER_COEFFICIENT = 5


@dataclass(frozen=True)
class Test:
    """A χ² test."""

    statistic: float
    """The test statistic."""
    df: int
    """Its degrees of freedom."""
    p_value: Chance
    """The chance of a statistic this large if the null hypothesis holds."""
    rejected: bool
    """Whether `p_value` is under `alpha`."""


@dataclass(frozen=True)
class Estimate:
    """A fitted parameter."""

    name: str
    """What it multiplies, or its name in the model."""
    estimate: float
    """Its fitted value."""
    std_error: float | None
    """Null on a bound, or where the likelihood is flat."""
    null_value: float | None
    """Its value without bias; null if it has none."""
    p_value: float | None
    """Of Wald's test of `null_value`; null if there is no such test."""


def chi_square(statistic: float, df: int, alpha: float) -> Test:
    statistic = max(float(statistic), 0.0)
    p_value = float(chdtrc(df, statistic))
    return Test(statistic, df, p_value, p_value < alpha)


def two_sided(z: float) -> float:
    return float(2 * ndtr(-abs(z)))


def critical_value(alpha: float) -> float:
    """Half the width of a normal interval at level 1 − alpha, in standard errors."""
    return float(-ndtri(alpha / 2))


def estimate(name: str, value: float, std_error: float | None, null: float | None) -> Estimate:
    p_value = None if std_error is None or null is None else two_sided((value - null) / std_error)
    return Estimate(name, float(value), std_error, null, p_value)


def paired_difference(differences: Floats) -> tuple[float, float, float]:
    """The mean, its standard error, and the two-sided p-value for a mean of 0."""
    mean = float(differences.mean())
    std_error = float(differences.std(ddof=1)) / len(differences) ** 0.5
    # Some forecasts coincide, as Shin's and additive do on two outcomes; rounding is no evidence.
    same = abs(differences).max() < 1e-10
    return mean, std_error, 1.0 if same else two_sided(mean / max(std_error, 1e-300))


def format_p(p_value: float) -> str:
    return "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.3g}"
