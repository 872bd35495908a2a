"""Whether a match's quotes, and the fit to them, can be trusted."""

from itertools import combinations
from typing import NamedTuple

from services.errors import NoSolutionError, locate
from services.job import spend
from services.matches.grid import MOST_GOALS, threshold
from services.matches.models import Definition
from services.matches.quotes import COUNTS, Quoted, QuotedMarket
from services.notices import Notice, WarningCode

LARGEST_RESIDUAL = 0.04
_ORDINARY_RESIDUAL = 0.02
# Rounded prices can put two long lines this far out of order.
_ROUNDING = 0.005
_ADVICE = {
    "result": "that result is home, draw, away, in normal time",
    "totals": "that a total is over, then under, on the goals of both sides",
    "handicaps": "the handicap's sign (its line is added to the home side's goals)",
}
TOTAL_INFERRED = Notice(
    WarningCode.TOTAL_INFERRED,
    "No total was quoted, so the number of goals is inferred from the chance of a draw. "
    "Totals, scores and tickets can be several points out. Quote a total.",
)


class Fitted(NamedTuple):
    """One match of `Fits`."""

    parameters: list[float]
    summary: list[float]
    chances: list[float]
    converged: bool
    least_chance: float


class _Miss(NamedTuple):
    size: float
    market: QuotedMarket
    outcome: int
    quoted: float
    fitted: float

    def words(self) -> str:
        return (
            f"gives {self.market.outcomes[self.outcome]} a chance of {self.quoted:.3f}, and the "
            f"match that best fits all the quotes gives it {self.fitted:.3f}"
        )


def check_order(quoted: Quoted) -> None:
    """Refuse a harder line that is quoted as likelier, which a fit could split and so hide."""
    spend(calls=len(quoted.markets) ** 2 // 4)
    pairs = combinations(zip(quoted.markets, quoted.probabilities, strict=True), 2)
    for (one, p), (other, q) in pairs:
        if (kind := one.place[0]) != other.place[0] or abs(q[0] - p[0]) <= _ROUNDING:
            continue
        if threshold(COUNTS[kind], other.line - one.line) * (q[0] - p[0]) > 0:
            problem = (
                f"gives {one.outcomes[0]} a chance of {q[0]:.3f} at {other.line:g}, and "
                f"{locate(*one.place)} gives it {p[0]:.3f} at {one.line:g}. The harder line "
                f"cannot be the likelier. Check {_ADVICE[kind]}."
            )
            raise NoSolutionError("quotes_disagree", problem, *other.place)


def judge(quoted: Quoted, fit: Fitted, model: Definition) -> tuple[float, list[Notice]]:
    """The largest residual and the warnings, or else an error that names a quote."""
    miss, third = _worst_miss(quoted, fit), fit.parameters[2]
    total = next((m.place for m in quoted.markets if m.place[0] == "totals"), None)
    place = total or (miss.market.place if miss else ("expected_goals",))
    if miss and miss.size > LARGEST_RESIDUAL:
        problem = f"{miss.words()}. They must agree within {LARGEST_RESIDUAL}. {_advise(quoted)}"
        raise NoSolutionError("quotes_disagree", problem, *miss.market.place)
    if miss and fit.summary[0] + fit.summary[1] > MOST_GOALS:
        problem = (
            f"implies over {MOST_GOALS} goals, and the models do not suit a sport that scores "
            f"so often. {_advise(quoted)}"
        )
        raise NoSolutionError("too_many_goals", problem, *place)
    if not model.credible[0] <= third <= model.credible[1]:
        problem = (
            f"fits the draw in result only with a {model.parameter} of {third:.2f}, outside "
            f"{model.credible[0]:g} to {model.credible[1]:g}. {_advise(quoted)}"
        )
        raise NoSolutionError("absurd_parameter", problem, *place)
    if fit.least_chance < 0:
        problem = 'gives a score a negative chance under this model. Use "damped_poisson".'
        raise NoSolutionError("negative_chance", problem, *place)
    if not fit.converged:
        problem = f"has no best fit: the search did not settle. {_advise(quoted)}"
        raise NoSolutionError("no_convergence", problem, *(miss.market.place if miss else place))
    warnings = list(quoted.warnings)
    if miss and not total:
        warnings.append(TOTAL_INFERRED)
    if miss and miss.size > _ORDINARY_RESIDUAL:
        detail = f"{locate(*miss.market.place)} {miss.words()}. {_advise(quoted)}"
        warnings.append(Notice(WarningCode.APPROXIMATION, detail))
    if not model.ordinary[0] <= third <= model.ordinary[1]:
        detail = (
            f"The draw and the total need a {model.parameter} of {third:.2f}, which is rare in "
            f"football, so lines far from the quoted ones may be wrong. {_advise(quoted)}"
        )
        warnings.append(Notice(WarningCode.APPROXIMATION, detail))
    return miss.size if miss else 0.0, warnings


def _worst_miss(quoted: Quoted, fit: Fitted) -> _Miss | None:
    worst = None
    # The contests end with the lines, so they pair off with the markets from the end.
    chances = fit.chances[len(fit.chances) - len(quoted.markets) :]
    for market, stated, chance in zip(quoted.markets, quoted.probabilities, chances, strict=True):
        for outcome, fitted in enumerate(fit.summary[2:5] if len(stated) == 3 else (chance,)):
            size = abs(stated[outcome] - fitted)
            if worst is None or size > worst[0]:
                worst = size, market, outcome, stated[outcome], fitted
    return worst and _Miss(*worst)


def _advise(quoted: Quoted) -> str:
    kinds = dict.fromkeys(market.place[0] for market in reversed(quoted.markets))
    return f"Check {'; and '.join(_ADVICE[kind] for kind in kinds) or 'both numbers'}."
