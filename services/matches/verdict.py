"""Whether a match's quotes, and the fit to them, can be trusted."""

from itertools import combinations
from operator import itemgetter, sub
from typing import NamedTuple

from services.errors import NoSolutionError, Path, locate
from services.job import spend
from services.matches.fitting import fit_matches
from services.matches.grid import MOST_GOALS, threshold
from services.matches.models import Definition
from services.matches.quotes import COUNTS, Quoted, QuotedMarket
from services.matches.targets import aim_at
from services.notices import Notice, WarningCode

LARGEST_RESIDUAL = 0.04
_ORDINARY_RESIDUAL = 0.02
# In football, at least one side is expected to score fewer than this.
_ORDINARY_GOALS = 2.3
# A draw's price is no guide to goals if it implies fewer in all, or more for each side.
_FEWEST_INFERRED, _MOST_INFERRED = 1.0, 3.0
# Totals of corners are above this, and those of ice hockey below it.
_CORNERS = 8.0
# Rounded prices can put two long lines this far out of order.
_ROUNDING = 0.005
# A reversed handicap drags the fit as far from the right quotes as from itself.
_SUSPICION = {"result": 0, "totals": 1, "handicaps": 3}
_ADVICE = {
    "result": "that result is home, draw, away, in normal time",
    "totals": "that a total is over, then under, on the goals of both sides",
    "handicaps": "the handicap's sign (its line is added to the home side's goals)",
}
_NOT_FOOTBALL = (
    "Both sides are expected to score more than in football, the only sport that the models "
    "were checked on. They know nothing of overtime or empty nets."
)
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
    if not quoted.markets:
        _check_grid(quoted, fit, ("expected_goals",))
        return 0.0, [Notice(WarningCode.APPROXIMATION, doubt) for doubt in _doubt_sport(fit)]
    misses = _find_misses(quoted, fit)
    worst, third = max(misses, key=itemgetter(0)), fit.parameters[2]
    totals = [market for market in quoted.markets if market.place[0] == "totals"]
    place = (totals[0] if totals else worst.market).place
    if worst.size > LARGEST_RESIDUAL:
        raise _disagreement(quoted, misses)
    _check_goals(quoted, fit, model, place)
    unusual = not model.ordinary[0] <= third <= model.ordinary[1]
    if unusual and len(totals) == 1:
        _check_sides(quoted, fit, model, totals[0])
    if not model.credible[0] <= third <= model.credible[1]:
        problem = (
            f"fits the draw in result only with a {model.parameter} of {third:.2f}, outside "
            f"{model.credible[0]:g} to {model.credible[1]:g}. {_advise(quoted)}"
        )
        raise NoSolutionError("absurd_parameter", problem, *place)
    _check_grid(quoted, fit, place)
    doubts = []
    if worst.size > _ORDINARY_RESIDUAL:
        doubts.append(f"{locate(*worst.market.place)} {worst.words()}. {_advise(quoted)}")
    if unusual:
        doubts.append(
            f"The draw and the total need a {model.parameter} of {third:.2f}, which is rare in "
            f"football, so lines far from the quoted ones may be wrong. {_advise(quoted)}"
        )
    doubts += _doubt_sport(fit)
    warnings = quoted.warnings + [Notice(WarningCode.APPROXIMATION, doubt) for doubt in doubts]
    return worst.size, warnings if totals else [*warnings, TOTAL_INFERRED]


def _doubt_sport(fit: Fitted) -> list[str]:
    return [_NOT_FOOTBALL] if min(fit.summary[:2]) > _ORDINARY_GOALS else []


def _check_goals(quoted: Quoted, fit: Fitted, model: Definition, place: Path) -> None:
    """Quotes that are out of order, or count something else, can still fit exactly."""
    goals, fewer = sum(fit.summary[:2]), min(fit.summary[:2])
    if goals > MOST_GOALS:
        problem = (
            f"implies over {MOST_GOALS} goals, and the models do not suit a sport that scores "
            f"so often. {_advise(quoted)}"
        )
        raise NoSolutionError("too_many_goals", problem, *place)
    if place[0] != "totals" and (goals < _FEWEST_INFERRED or fewer > _MOST_INFERRED):
        problem = (
            f"gives the draw a chance of {quoted.probabilities[0][1]:.2f}, which would take "
            f"{goals:.1f} goals a match. {_advise(quoted)} If the prices are right, quote a total."
        )
        raise NoSolutionError("absurd_total", problem, "result")
    if goals > _CORNERS and fewer > _ORDINARY_GOALS and fit.parameters[2] > model.ordinary[1]:
        problem = (
            f"implies {goals:.1f} goals, too many for the draw in result, so it may count "
            f"corners. {_advise(quoted)}"
        )
        raise NoSolutionError("absurd_total", problem, *place)


def _find_misses(quoted: Quoted, fit: Fitted) -> list[_Miss]:
    """The worst outcome of each market."""
    misses = []
    # The contests end with the lines, so they pair off with the markets from the end.
    chances = fit.chances[-len(quoted.markets) :]
    for market, stated, chance in zip(quoted.markets, quoted.probabilities, chances, strict=True):
        fitted = fit.summary[2:5] if len(stated) == 3 else [chance]
        gaps = list(map(abs, map(sub, stated, fitted)))
        outcome = gaps.index(max(gaps))
        misses.append(_Miss(gaps[outcome], market, outcome, stated[outcome], fitted[outcome]))
    return misses


def _disagreement(quoted: Quoted, misses: list[_Miss]) -> NoSolutionError:
    wide = [miss for miss in misses if miss.size > LARGEST_RESIDUAL]
    named = max(wide, key=lambda miss: _SUSPICION[miss.market.place[0]] * miss.size)
    worst = max(wide, key=itemgetter(0))
    problem = named.words()
    if worst is not named:
        problem += f"; {locate(*worst.market.place)} is out by {worst.size:.3f}"
    problem += f". Quotes must fit within {LARGEST_RESIDUAL}. {_advise(quoted)}"
    return NoSolutionError("quotes_disagree", problem, *named.market.place)


def _check_sides(quoted: Quoted, fit: Fitted, model: Definition, total: QuotedMarket) -> None:
    """Over and under swapped still fit exactly. They show only in the third parameter."""
    if fit.summary[0] + fit.summary[1] > 2 * _ORDINARY_GOALS:
        return
    pairs = zip(quoted.markets, quoted.probabilities, strict=True)
    swapped = quoted._replace(probabilities=[p[::-1] if m is total else p for m, p in pairs])
    (refit,) = fit_matches({0: aim_at(swapped, model)}, model)
    third, other = fit.parameters[2], refit.parameters[0, 2]
    lowest, highest = model.ordinary
    nearer = abs(third - model.usual) - abs(other - model.usual)
    if refit.converged[0] and lowest <= other <= highest and nearer > (highest - lowest) / 2:
        problem = (
            f"seems to have under before over. As given, it needs a {model.parameter} of "
            f"{third:.2f} to fit result; the other way round, an ordinary {other:.2f}. If the "
            "prices are right, send the total with a handicap and leave result out."
        )
        raise NoSolutionError("sides_swapped", problem, *total.path)


def _check_grid(quoted: Quoted, fit: Fitted, place: Path) -> None:
    if fit.least_chance < 0:
        problem = 'gives a score a negative chance under this model. Use "damped_poisson".'
        raise NoSolutionError("negative_chance", problem, *place)
    if not fit.converged:
        problem = f"has no best fit: the search did not settle. {_advise(quoted)}"
        raise NoSolutionError("no_convergence", problem, *place)


def _advise(quoted: Quoted) -> str:
    kinds = dict.fromkeys(market.place[0] for market in reversed(quoted.markets))
    return f"Check {'; and '.join(_ADVICE[kind] for kind in kinds) or 'both numbers'}."
