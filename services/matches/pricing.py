"""Every market of a match, or of many. One match is a batch of one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from services.arrays import slices
from services.errors import BooksumError
from services.job import check_limit, spend
from services.margins import Method, Terms
from services.margins.method import check_terms
from services.matches.fitting import Fits, fit_matches
from services.matches.grid import Count, check_line
from services.matches.lines import AskedLines, MatchLine, count_lines, price_lines
from services.matches.models import DEFINITIONS, Definition, ScoreModel
from services.matches.quotes import Match, Quoted, read_matches
from services.matches.targets import aim_at
from services.matches.tickets import Leg, MatchTicket, price_tickets, read_tickets
from services.matches.verdict import Fitted, check_order, judge
from services.notices import Notice
from services.results import BatchError, FloatTable, batch_errors

_SHOWN_SCORES = 11
# Bounds the memory of quotes that wait to be fitted.
_MATCHES_AT_ONCE = 2000


class Wanted(NamedTuple):
    """What to price. None asks for a ladder of lines around the match's own."""

    total_lines: Sequence[float] | None = None
    handicap_lines: Sequence[float] | None = None
    team_total_lines: Sequence[float] | None = None
    tickets: Sequence[Sequence[Leg]] = ()


@dataclass
class ScoreParameter:
    """A score model's third parameter. It is fitted only to a result and a total together."""

    name: str
    """`damping` or `rho`."""
    value: float
    """Its value."""


@dataclass
class MatchMarkets:
    """The fair prices of one match."""

    model: ScoreModel
    """The model used."""
    parameter: ScoreParameter | None
    """The model's third parameter; null for `poisson`."""
    expected_goals: list[float]
    """The mean goals of the home and the away side."""
    result: list[float]
    """The chances of home, draw and away."""
    both_score: float
    """The chance that both sides score."""
    largest_residual: float
    """The widest gap between a quoted probability and the model's; 0 if none was quoted."""
    totals: list[MatchLine]
    """Over and under, on the goals of both sides."""
    handicaps: list[MatchLine]
    """Home and away, with the line added to the home side's goals."""
    home_totals: list[MatchLine]
    """Over and under, on the home side's goals."""
    away_totals: list[MatchLine]
    """Over and under, on the away side's goals."""
    tickets: list[MatchTicket]
    """In the order asked."""
    warnings: list[Notice]


@dataclass
class PricedMatch(MatchMarkets):
    """The fair prices of one match, with its correct scores."""

    scores: FloatTable
    """`scores[h][a]` is the chance of that score, up to 10 goals each."""


@dataclass(frozen=True)
class PricedMatches:
    """The fair prices of many matches."""

    results: list[MatchMarkets | None]
    """For each match; null if it failed."""
    errors: list[BatchError]
    """The matches that failed, in order."""


def price_match(
    match: Match, model: ScoreModel, method: Method, terms: Terms, wanted: Wanted
) -> PricedMatch:
    errors: dict[int, BooksumError] = {}
    blocks = list(_price([match], model, method, terms, wanted, errors))
    if errors:
        raise errors[0]
    ((fits, (markets,)),) = blocks
    scores = fits.scores.reshape(fits.grid.size, -1)[:_SHOWN_SCORES, :_SHOWN_SCORES]
    return PricedMatch(**vars(markets), scores=scores.copy())


def price_matches(
    matches: Sequence[Match], model: ScoreModel, method: Method, terms: Terms, wanted: Wanted
) -> PricedMatches:
    check_limit("max_matches", len(matches), "matches", "matches")
    each = sum(count_lines(_asked_lines(wanted))) + len(wanted.tickets)
    advice = "Name fewer lines in total_lines, handicap_lines and team_total_lines, or split it."
    what = "lines and tickets to price"
    check_limit("max_combinations_returned", each * len(matches), what, "matches", advice=advice)
    results: list[MatchMarkets | None] = [None] * len(matches)
    placed = {}
    for part in slices(len(matches), _MATCHES_AT_ONCE):
        errors: dict[int, BooksumError] = {}
        for fits, priced in _price(matches[part], model, method, terms, wanted, errors):
            for index, markets in zip(fits.indexes, priced, strict=True):
                results[part.start + index] = markets
        for index, error in errors.items():
            placed[part.start + index] = error.within("matches", part.start + index)
    return PricedMatches(results, batch_errors(placed, "matches"))


def _price(
    matches: Sequence[Match],
    model: ScoreModel,
    method: Method,
    terms: Terms,
    wanted: Wanted,
    errors: dict[int, BooksumError],
) -> Iterator[tuple[Fits, list[MatchMarkets]]]:
    """Blocks of priced matches. The others are added to `errors`."""
    check_terms([method], terms)
    spend(calls=40 * len(matches))
    definition, asked = DEFINITIONS[model], _asked_lines(wanted)
    tickets = read_tickets(wanted.tickets)
    quotes, unread = read_matches(matches, method, terms)
    errors.update(unread)
    targets = {}
    for index, quoted in quotes.items():
        try:
            check_order(quoted)
            targets[index] = aim_at(quoted, definition)
        except BooksumError as error:
            errors[index] = error.with_traceback(None)
    for block in fit_matches(targets, definition):
        passed = _judge_all(block, quotes, definition, errors)
        if not passed:
            continue
        fits, priced, name = block.only(list(passed)), [], definition.parameter
        for (fit, residual, warnings), lines, slips in zip(
            passed.values(), price_lines(fits, asked), price_tickets(fits, tickets), strict=True
        ):
            parameter = ScoreParameter(name, fit.parameters[2]) if name else None
            main = model, parameter, fit.summary[:2], fit.summary[2:5], fit.summary[5], residual
            totals, handicaps, home, away = lines
            priced.append(MatchMarkets(*main, totals, handicaps, home, away, slips, warnings))
        yield fits, priced


def _asked_lines(wanted: Wanted) -> AskedLines:
    for name, count in (
        ("total_lines", Count.TOTAL),
        ("handicap_lines", Count.HOME_LEAD),
        ("team_total_lines", Count.HOME),
    ):
        for index, line in enumerate(getattr(wanted, name) or ()):
            check_line(count, line, name, index)
    team = wanted.team_total_lines
    return wanted.total_lines, wanted.handicap_lines, team, team


def _judge_all(
    fits: Fits, quotes: dict[int, Quoted], model: Definition, errors: dict[int, BooksumError]
) -> dict[int, tuple[Fitted, float, list[Notice]]]:
    """By row, the fits that pass, with their largest residual and warnings."""
    columns = fits.parameters, fits.summary, fits.chances, fits.converged, fits.scores.min(axis=1)
    passed = {}
    for row, fit in enumerate(map(Fitted, *(column.tolist() for column in columns))):
        try:
            passed[row] = (fit, *judge(quotes[fits.indexes[row]], fit, model))
        except BooksumError as error:
            # A traceback would keep the whole block's arrays alive.
            errors[fits.indexes[row]] = error.with_traceback(None)
    return passed
