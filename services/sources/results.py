"""What a comparison of sources reports. docs/sources.md says how to read it."""

from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Interval, Len

from services.dropping import Dropped, Source
from services.inference import Estimate, Test
from services.margins.method import Method
from services.notices import BatchNotice, Notice
from services.results import BatchError, Chance, Rows


@dataclass(frozen=True)
class SourceScores:
    """One source, on the markets that all of them price."""

    name: str
    """As given."""
    unpriced: int
    """The markets that it could not price, which were dropped for all."""
    log_loss: float
    """The mean of −ln(the winner's probability). Lower is better."""
    brier: float
    """The mean over markets of the summed squared errors."""
    rps: float | None
    """The ranked probability score; null if the outcomes have no order, or differ in number."""
    mean_booksum: float | None
    """Of its odds; null for probabilities."""
    test: Test
    """The score test of whole markets, for bias."""
    log_loss_difference: float | None
    """Negative if it predicts better than the first source, for which this is null."""
    std_error: float | None
    """Of that difference, paired by market."""
    p_value: Chance | None
    """Two-sided, for no difference."""


@dataclass(frozen=True)
class BlendHoldout:
    """A blend that was fitted to the earlier markets, scored on the last ones."""

    n: int
    """The markets held out."""
    baseline: str
    """The source that was best on the earlier markets."""
    log_loss_difference: float
    """Negative if the blend predicts better than `baseline`."""
    std_error: float
    """Of that difference."""
    p_value: Chance
    """Two-sided, for no difference."""


@dataclass(frozen=True)
class Blend:
    """P(i) ∝ exp(intercept_i) · Π p(i) ** exponent over the sources, fitted to every market."""

    exponents: Annotated[list[Estimate], Len(1)]
    """Each is tested against 0, which means that it adds nothing; a lone source against 1."""
    intercepts: Annotated[list[Estimate], Len(0, 3)]
    """For each outcome after the first. Empty if positions have no meaning."""
    log_likelihood: float
    """At the estimates."""
    holdout: BlendHoldout | None
    """Null if there was none."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A fitted blend, to keep and to send to `/blend`."""

    method: Method
    """How the margin is removed from a source's odds."""
    gross_margin: Annotated[float, Interval(ge=0, lt=1)] = 0.0
    """For that method."""
    beta: Annotated[float, Interval(gt=0, le=100)] | None = None
    """For the method `beta`."""
    exponents: Annotated[dict[str, float], Len(1)]
    """By the name of the source."""
    intercepts: Annotated[list[float], Len(0, 1000)] = field(default_factory=list)
    """For each outcome, in the order of the fit; or empty."""
    outcomes: Annotated[list[str], Len(0, 1000)] = field(default_factory=list)
    """A label for each outcome that a market must have. If empty, it may have any number."""
    max_gap: Chance | None = None
    """A market fails if the blend is further than this from any source's probability: half as far
    again as in any fitted market, and at least 0.1. Null sets no bound."""


@dataclass(frozen=True, kw_only=True)
class SourceComparison:
    """Which source predicts best, and what each adds to the others."""

    source: Source | None = None
    """For an upload, what was read."""
    n: int
    """The markets that every source prices."""
    dropped: list[Dropped]
    """Everything that was left out, by reason."""
    alpha: Annotated[float, Interval(gt=0, lt=1)]
    """The level of the tests."""
    summary: str
    """The findings in plain sentences. Read this first."""
    best: str
    """The source with the lowest log loss. The summary says whether its lead could be chance."""
    sources: Annotated[list[SourceScores], Len(1)]
    """In the order given."""
    blend: Blend | None
    """Null, with a warning, if a source repeats the others."""
    recipe: Recipe | None
    """For `/blend`; null if there is no blend."""
    warnings: list[Notice]


@dataclass(frozen=True)
class BlendedMarkets:
    """Markets priced by a recipe."""

    probabilities: Rows
    """For each market; null if it failed."""
    errors: list[BatchError]
    """The markets that failed, in order."""
    warnings: list[BatchNotice]
