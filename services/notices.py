"""Warnings: things that a user should know about an answer that is still valid."""

from dataclasses import dataclass
from enum import StrEnum

from services.arrays import Ints


class WarningCode(StrEnum):
    """Why a result carries a warning."""

    UNDERROUND = "underround"
    HIGH_OVERROUND = "high_overround"
    RESCALED = "rescaled"
    APPROXIMATION = "approximation"
    WITHDRAWN_RUNNER = "withdrawn_runner"
    NOT_ESTIMABLE = "not_estimable"
    SINGLE_LEVEL_FACTOR = "single_level_factor"
    RESULTS_REVERSED = "results_reversed"
    FLAT_LIKELIHOOD = "flat_likelihood"
    ESTIMATE_ON_BOUND = "estimate_on_bound"
    SHEET_SKIPPED = "sheet_skipped"
    IDENTICAL_SOURCES = "identical_sources"
    SIMULATED = "simulated"
    EXPOSURE_CAPPED = "exposure_capped"
    REPEATED_EVENT = "repeated_event"
    FEW_EVENTS = "few_events"
    SET_ASIDE = "set_aside"
    MARKETS_FAILED = "markets_failed"
    UNKNOWN_COMMISSION = "unknown_commission"
    TOTAL_INFERRED = "total_inferred"


@dataclass(frozen=True)
class Notice:
    """Something to know about an answer that is still valid."""

    code: WarningCode
    """The kind of warning."""
    detail: str
    """The warning in plain words."""


@dataclass(frozen=True)
class BatchNotice(Notice):
    """A warning about some of the markets in a batch."""

    markets: Ints
    """The indexes of the markets that it applies to."""
