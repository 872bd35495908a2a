"""A match's lines with penaltyblog."""

from typing import Any

from fastapi import APIRouter
from penaltyblog.models import create_dixon_coles_grid, goal_expectancy_extended
from pydantic import BaseModel

router = APIRouter()


class Total(BaseModel):
    line: float
    odds: list[float]


class Quotes(BaseModel):
    result: list[float]
    totals: list[Total]


class Lines(BaseModel):
    total_lines: list[float]
    handicap_lines: list[float]


class Match(Quotes, Lines):
    pass


class Matches(Lines):
    matches: list[Quotes]


def price(quotes, lines):
    inverse_odds = (1 / odds for odds in quotes.result + quotes.totals[0].odds)
    fit = goal_expectancy_extended(*inverse_odds, return_details=False)
    grid = create_dixon_coles_grid(fit["home_exp"], fit["away_exp"], fit["implied_rho"])
    return {
        "expected_goals": [fit["home_exp"], fit["away_exp"]],
        "result": grid.home_draw_away,
        "both_score": grid.btts_yes,
        "totals": [grid.totals(line) for line in lines.total_lines],
        "handicaps": [grid.asian_handicap_probs("home", line) for line in lines.handicap_lines],
    }


@router.post("/match")
async def one_match(body: Match) -> dict[str, Any]:
    return price(body, body)


@router.post("/match/batch")
async def many_matches(body: Matches) -> dict[str, Any]:
    return {"results": [price(quotes, body) for quotes in body.matches]}
