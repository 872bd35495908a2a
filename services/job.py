"""The job that a service is doing: its limits, its allowance of work, and who hears of progress.

Like NumPy's error state, it surrounds a call and is not passed down through it.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf

from services.errors import TooLargeError


@dataclass(frozen=True)
class Limits:
    """Each limit is described in docs/deployment.md."""

    max_seconds: int = 300
    max_body_bytes: int = 64 * 2**20
    max_unpacked_bytes: int = 256 * 2**20
    max_values: int = 10_000_000
    max_cells: int = 16_000_000
    max_outcomes: int = 1_000
    max_markets: int = 1_000_000
    max_runners: int = 200
    max_races: int = 100_000
    max_combinations_enumerated: int = 500_000_000
    max_combinations_returned: int = 1_000_000
    max_combinations_held: int = 5_000_000
    max_stake_cells: int = 50_000_000
    max_covariates: int = 100
    max_files: int = 100
    max_bets: int = 2_500
    max_events: int = 500
    max_sources: int = 30
    max_groups: int = 1_000
    max_quotes: int = 1_000_000
    max_recorded_bets: int = 1_000_000
    max_matches: int = 100_000

    def check(self, limit: str, count: int, what: str, *path: str | int, advice: str = "") -> None:
        """Refuse if `count` of `what` is past the limit of that name."""
        allowed = getattr(self, limit)
        if count > allowed:
            shown = f"{count:,}" if count < 10**15 else f"over 1e{len(str(count)) - 1}"
            problem = f"The request has {shown} {what}, and the limit {limit} is {allowed:,}."
            raise TooLargeError(limit, f"{problem} {advice}".strip(), *path)


@dataclass(slots=True)
class Job:
    limits: Limits
    allowance: float = inf
    # Called with the steps done, their total, and the name of the step under way.
    progress: Callable[[int, int, str], None] = lambda done, total, stage: None


class OverAllowanceError(Exception):
    """The job is too long for where it is running."""


JOB = ContextVar("job", default=Job(Limits()))  # noqa: B039  (an infinite allowance never changes)


def current_limits() -> Limits:
    return JOB.get().limits


def check_limit(limit: str, count: int, what: str, *path: str | int, advice: str = "") -> None:
    JOB.get().limits.check(limit, count, what, *path, advice=advice)


def spend(values: float = 0, calls: int = 0) -> None:
    """Count work before doing it: array elements to compute, and NumPy calls or objects to make.

    Every loop and array whose size is not bounded by the request's own is counted here, at its
    real size. That is what makes it safe to try a job where it must not take long.
    """
    job = JOB.get()
    job.allowance -= values + 100 * calls
    if job.allowance < 0:
        raise OverAllowanceError


def report_progress(done: int, total: int, stage: str) -> None:
    JOB.get().progress(done, total, stage)
