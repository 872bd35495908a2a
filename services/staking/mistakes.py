"""Ordinary mistakes that read as an edge, and so would get a large stake."""

from collections.abc import Mapping

import numpy as np

from services.arrays import Floats
from services.errors import InvalidRequestError
from services.ordering.model import OrderModel
from services.ordering.pools import Shape
from services.ordering.race import Race

# A withdrawal of more than this much of the book cuts the other prices.
_LARGE_WITHDRAWAL = 0.05
# Totes round their odds, and pay a minimum.
_TOTE_ROUNDING = 0.05


def choose_method() -> InvalidRequestError:
    return InvalidRequestError(
        "required",
        'is required with odds: "shin" for a bookmaker\'s, or "basic" for a tote\'s. '
        "Each invents edges on the other kind.",
        "method",
    )


def check_exact(model: OrderModel) -> None:
    if not model.exact:
        raise InvalidRequestError(
            "not_for_model",
            f'The model "{model.name}" is an approximation, whose errors would read as edges. '
            'Use "extended_henery".',
            "model",
        )


def check_can_lose(shape: Shape, race: Race, *path: str | int) -> None:
    if not shape.ordered and shape.depth >= len(race.starters):
        raise InvalidRequestError(
            "cannot_lose",
            f"pays on the first {shape.depth} of {len(race.starters)} starters, so "
            "it cannot lose. Runners are probably missing, or fewer places are now paid.",
            *path,
        )


def check_edges(expected_values: Mapping[int, float], most: float) -> None:
    for index, value in expected_values.items():
        if value > most:
            raise InvalidRequestError(
                "edge_too_large",
                f"would gain {value:,.4g} for each unit staked, over "
                f'max_expected_value ({most:g}). For American odds, set format to "american"; '
                "otherwise check its runners.",
                *("bets", index),
            )


def check_repriced(race: Race, win_bets: Mapping[int, tuple[int, float]]) -> None:
    """`win_bets` has the runner and odds of each win bet on a starter."""
    withdrawn = 1 - race.win[race.starters].sum()
    if withdrawn <= _LARGE_WITHDRAWAL:
        return
    for index, (runner, odds) in win_bets.items():
        if race.decimal_odds is not None and np.isclose(odds, race.decimal_odds[runner]):
            raise InvalidRequestError(
                "stale_price",
                f"is still at its price from before {withdrawn:.0%} of the book was "
                "scratched. That price will be cut: give the new one.",
                *("bets", index),
            )
    offered = dict(win_bets.values())
    booksum = sum(1 / odds for odds in offered.values())
    if len(offered) == len(race.starters) and booksum < 1 - _LARGE_WITHDRAWAL:
        raise InvalidRequestError(
            "stale_price",
            f"The win bets cover every starter at a booksum of {booksum:.3g}, so they date from "
            "before the scratching. Those prices will be cut: give the new ones.",
            "bets",
        )


def check_tote_odds(odds: Floats, combinations: int, kept: float, pool: str) -> None:
    """A combination at odds o holds the share kept / o of its pool."""
    share = kept * float((1 / odds).sum())
    complete = len(odds) == combinations
    if share > 1 + _TOTE_ROUNDING or (complete and share < 1 - _TOTE_ROUNDING):
        raise InvalidRequestError(
            "not_tote_odds",
            f"The inverse odds of the {pool} bets sum to {share / kept:.3g}, and with that take a "
            f"whole pool's sum to {1 / kept:.3g}. Check take and format; or if these are fixed "
            "odds, leave the pool out of totals.",
            *("tote", "totals", pool),
        )
