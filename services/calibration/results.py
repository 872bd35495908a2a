"""What a calibration reports. docs/calibration.md says how to read it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from annotated_types import Interval, Len

from services.arrays import Floats
from services.dropping import Dropped, Source
from services.inference import Estimate, Test
from services.margins.method import Method
from services.notices import Notice
from services.results import Chance

Chances = Annotated[Floats, list[Chance]]


class Direction(StrEnum):
    """`underestimated` means that the outcome happens more often than its probability says."""

    UNDERESTIMATED = "underestimated"
    OVERESTIMATED = "overestimated"


@dataclass(frozen=True)
class Fit:
    """A regression with its Wald tests. In a logit, no bias means intercept 0 and slope −1."""

    n: Annotated[int, Interval(ge=0, le=10**12)]
    """The rows used."""
    log_likelihood: float
    """At the estimates."""
    coefficients: list[Estimate]
    """Intercept, slope, spline terms, covariates, levels."""
    knots: Annotated[list[float], Len(0, 12)] | None
    """On the scale ln(1/p − 1); null without a spline."""
    overall: Test
    """Tests that every coefficient has its null value."""
    nonlinear: Test | None
    """Tests that the spline terms are 0."""
    joint: Test | None
    """Tests that the covariates and factor levels are 0."""


@dataclass(frozen=True)
class GroupFit:
    """The calibration of one group of rows."""

    group: str
    """Its label."""
    n: int
    """Its rows."""
    linear: Fit | None
    """Null, with a warning, if those rows cannot support a fit."""
    log_loss: float
    """Of the tested outcome."""
    mean_probability: Chance
    """Of that outcome."""
    frequency: Chance
    """How often it happened."""
    std_error: float
    """Of that frequency, if the probabilities are right."""


@dataclass(frozen=True)
class Fits:
    linear: Fit
    spline: Fit | None
    covariates: Fit | None
    full: Fit | None
    by_group: list[GroupFit] | None
    stability: Test | None


@dataclass(frozen=True)
class Curve:
    """The fitted frequency of the outcome, across the observed probabilities."""

    probability: Annotated[Chances, Len(2, 1000)]
    """The grid."""
    linear: Chances
    """By the linear fit."""
    spline: Chances | None
    """By the spline; null if there is none."""
    lower: Chances
    """The pointwise band of the spline, or else of the linear fit."""
    upper: Chances
    """The other side of that band."""

    def __post_init__(self) -> None:
        if len({len(values) for values in vars(self).values() if values is not None}) > 1:
            raise ValueError("its lists should be of one length")


@dataclass(frozen=True)
class BiasRange:
    """A range of probabilities in which the band excludes the 45° line."""

    lower: float
    """Where it starts."""
    upper: float
    """Where it ends."""
    direction: Direction
    """Which way the probabilities are wrong."""
    largest_gap: float
    """The furthest that the fit is from the line, in probability."""


@dataclass(frozen=True)
class Verdict:
    """One answer, from tests chosen in advance."""

    rejected: bool
    """Whether there is evidence of bias."""
    p_value: float
    """The smallest p-value of those tests, times their number."""
    summary: str
    """The verdict in plain sentences."""
    bias: list[BiasRange]
    """Where the bias is. Empty unless the verdict rejects."""


@dataclass(frozen=True)
class Bin:
    """Rows of similar probability."""

    lower: float
    """The least probability in it."""
    upper: float
    """The greatest."""
    n: int
    """Its rows."""
    mean_probability: Chance
    """Their mean probability."""
    frequency: Chance
    """How often the outcome happened."""
    frequency_lower: Chance
    """The lower end of Wilson's interval for that."""
    frequency_upper: Chance
    """Its upper end."""
    mean_return: float | None
    """Mean profit on a unit bet; null for forecasts."""
    return_std_error: float | None
    """Of that mean; null for forecasts or a single row."""


@dataclass(frozen=True)
class Scores:
    """For the tested outcome: brier = miscalibration − discrimination + uncertainty."""

    brier: float
    """The mean squared error. Lower is better."""
    log_loss: float
    """The mean of −ln(the probability of what happened)."""
    miscalibration: float
    """What recalibrating would take off the Brier score."""
    discrimination: float
    """How much better that is than the base rate."""
    uncertainty: float
    """The Brier score of the base rate."""


@dataclass(frozen=True)
class MarketScores:
    """For all the outcomes of each market together."""

    test: Test
    """The score test of whole markets."""
    brier: float
    """The mean over markets of the summed squared errors."""
    log_loss: float
    """The mean of −ln(the winner's probability)."""
    rps: float | None
    """The ranked probability score; null for selections, or markets of unequal length."""


@dataclass(frozen=True)
class Report:
    """The tests of one set of probabilities. A fit that the data cannot support is null."""

    method: Method | None
    """The margin method; null for forecasts."""
    verdict: Verdict
    """Read this first."""
    linear: Fit
    """The logit of the result on x = ln(1/p − 1)."""
    spline: Fit | None
    """The same, with a restricted cubic spline in x."""
    covariates: Fit | None
    """The linear fit, with the covariates and factors."""
    full: Fit | None
    """The spline fit, with the covariates and factors."""
    curve: Curve
    """For drawing."""
    bins: Annotated[list[Bin], Len(1, 100)]
    """In increasing order of probability."""
    hosmer_lemeshow: Test
    """On those bins."""
    scores: Scores
    """Of the tested outcome."""
    market: MarketScores | None
    """Of whole markets; null for forecasts."""
    by_group: list[GroupFit] | None = None
    """Sorted by label; null without groups."""
    stability: Test | None = None
    """The likelihood ratio test that all groups share one intercept and slope."""


@dataclass(frozen=True)
class MethodComparison:
    """Two methods' log loss on the same markets."""

    method: Method
    """The method compared."""
    baseline: Method
    """The first method of the request."""
    log_loss_difference: float
    """Negative if `method` predicts better than `baseline`."""
    std_error: float
    """Of that difference."""
    p_value: float
    """Two-sided, for no difference."""


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Whether the probabilities are biased, and where."""

    source: Source | None = None
    """For an upload, what was read."""
    subject: str | None = None
    """The outcome that was tested, in words; null for forecasts."""
    n: int
    """The markets or forecasts tested."""
    dropped: list[Dropped]
    """Everything that was left out, by reason."""
    alpha: Annotated[float, Interval(gt=0, lt=1)]
    """The level of the tests."""
    reports: Annotated[list[Report], Len(1, len(Method))]
    """One for each method."""
    mincer_zarnowitz: Fit | None
    """The literature's least-squares fit. On odds it is no test of calibration: it reads a
    proportional margin as bias."""
    comparisons: list[MethodComparison]
    """Each later method against the first."""
    warnings: list[Notice]
