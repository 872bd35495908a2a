"""Ordinary mistakes that read as an edge, and so would get a large stake."""

from collections.abc import Sequence
from math import isclose

import numpy as np

from services.arrays import Floats
from services.errors import InvalidRequestError
from services.ordering.model import OrderModel
from services.ordering.race import Race
from services.settlement import BetSide
from services.staking.bets import Bet, BetPool

# The runner and odds of bets to win, by their index in the request.
WinPrices = dict[int, tuple[int, float]]
MAX_EXPECTED_VALUE = 10.0
# An edge that is too good to be true, and one that a real difference of opinion can give.
_STRANGE_EDGE, _ORDINARY_EDGE = 1.0, 0.25
# A withdrawal of more than this much of the book cuts the other prices.
_LARGE_WITHDRAWAL = 0.05
# Totes round their odds, and pay a minimum.
_TOTE_ROUNDING = 0.05
# Up to this booksum, an exchange's back and lay prices can be the same to within a tick.
_EXCHANGE_BOOKSUM = 1.02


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


def cannot_lose(why: str, advice: str = "") -> InvalidRequestError:
    return InvalidRequestError("cannot_lose", f"{why}, so it cannot lose. {advice}".strip())


def check_can_lose(depth: int, race: Race, ordered: bool = False) -> None:
    race.check_depth(depth)
    if not ordered and depth == len(race.starters):
        raise cannot_lose(
            f"pays on the first {depth} of {depth} starters",
            "Runners are probably missing, or fewer places are now paid.",
        )


def check_shares(bet: Bet) -> None:
    if bet.commission >= 1:
        problem = "and it is a share of the winnings, under 1. For 5%, write 0.05."
        raise InvalidRequestError("out_of_range", problem, "commission", value=bet.commission)
    if (fraction := bet.place_fraction or 0) > 1:
        problem = "and it is a share of the win odds, at most 1. For a fifth, write 0.2."
        raise InvalidRequestError("out_of_range", problem, "place_fraction", value=fraction)


def check_returns(returns: Sequence[float], race: Race, lay: bool) -> None:
    meaning = "A return includes the stake: 0 is a loss, 1 a refund, and a win is the decimal odds."
    if lay:
        problem = 'A "custom" bet has no side. Give what a unit of liability returns to the layer.'
        raise InvalidRequestError("not_for_pool", problem, "side")
    if (least := min(returns)) < 0:
        path = ("returns", returns.index(least))
        raise InvalidRequestError(
            "out_of_range", f"which is a profit. {meaning}", *path, value=least
        )
    if max(returns) <= 1:
        problem = f"are never over 1, so the bet cannot win. {meaning}"
        raise InvalidRequestError("cannot_win", problem, "returns")
    if min(returns[runner] for runner in race.starters.tolist()) >= 1:
        raise cannot_lose("returns 1 or more on every outcome that can happen", meaning)


def check_edge(bet: Bet, index: int, expected_value: float, most: float) -> None:
    if expected_value <= most:
        return
    advice = 'For American odds, set format to "american"; otherwise check its runners.'
    if bet.side == BetSide.LAY:
        advice = "A lay's odds are those that its backer gets. Check them, and its runners."
    elif bet.pool == BetPool.CUSTOM:
        advice = "Its returns are for a stake of 1, in the order of the outcomes."
    elif bet.pool == BetPool.TICKET:
        advice = "Its odds are on the whole stake: divide a dividend by the combinations."
    problem = (
        f"would gain {expected_value:,.4g} for each unit staked, over "
        f"max_expected_value ({most:g}). {advice}"
    )
    raise InvalidRequestError("edge_too_large", problem, "bets", index)


def check_prices(race: Race, bets: Sequence[Bet], odds: Sequence[float], live: list[int]) -> None:
    """Refuse prices that belong to another time, another market or the other side."""
    backs: WinPrices = {}
    lays: WinPrices = {}
    each_ways: WinPrices = {}
    for index in live:
        bet = bets[index]
        if not bet.runners:
            continue
        offer = bet.runners[0], odds[index]
        if bet.pool == BetPool.WIN:
            (lays if bet.side == BetSide.LAY else backs)[index] = offer
        elif bet.side == BetSide.BACK and bet.pool == BetPool.EACH_WAY:
            each_ways[index] = offer
        elif bet.side == BetSide.BACK and (bet.places or 1) > 1 and _is_win_price(race, *offer):
            problem = 'is at its win price. Give the place price, or use the pool "each_way".'
            raise InvalidRequestError("wrong_market", problem, "bets", index)
    if len(race.starters) < len(race.priced):
        _check_repriced(race, backs | each_ways)
    if lays:
        _check_lays(race, bets, backs, lays)


def check_numbering(
    race: Race, bets: Sequence[Bet], odds: Sequence[float], live: list[int]
) -> None:
    """Refuse a huge edge if every win price would be ordinary on runners numbered another way."""
    on_winner = [i for i in live if bets[i].pool in (BetPool.WIN, BetPool.EACH_WAY)]
    named = [runner for i in on_winner for runner in bets[i].runners or ()]
    if len(set(named)) < 2:
        return
    runners, prices = np.array(named), np.array([odds[i] for i in on_winner])
    # What a backer gets back. It is a layer's edge when it is small.
    fair = race.win[runners] * prices
    gains = np.where([bets[i].side == BetSide.LAY for i in on_winner], 1 / fair, fair)
    if gains.max() <= 1 + _STRANGE_EDGE:
        return
    for meant, cause in (
        (runners - 1, "Runners are numbered from 0, and these seem to be numbered from 1."),
        (len(race.win) - 1 - runners, "The outcomes seem to be in the reverse order."),
    ):
        if meant.min() >= 0 and (abs(race.win[meant] * prices - 1) <= _ORDINARY_EDGE).all():
            worst = int(gains.argmax())
            problem = (
                f"is at {prices[worst]:g} on runner {runners[worst]}, whose fair odds are "
                f"{prices[worst] / fair[worst]:.3g}, and that price suits runner {meant[worst]}. "
                f"{cause} If the edge is real, state max_expected_value."
            )
            raise InvalidRequestError("wrong_runner", problem, "bets", on_winner[worst])


def _is_win_price(race: Race, runner: int, odds: float) -> bool:
    return race.decimal_odds is not None and isclose(odds, race.decimal_odds[runner], rel_tol=1e-5)


def _check_lays(race: Race, bets: Sequence[Bet], backs: WinPrices, lays: WinPrices) -> None:
    copied = len(lays) > 1 and all(_is_win_price(race, *offer) for offer in lays.values())
    if copied and (race.booksum or 0) > _EXCHANGE_BOOKSUM:
        raise InvalidRequestError(
            "wrong_side",
            "The lays are all at the event's own odds, whose margin then reads as an edge. "
            "Those are prices to back at: give the exchange's lay prices, which are longer.",
            "bets",
        )
    # Bets that pay the same commission are taken to be on one exchange, whose book cannot cross.
    ordered = sorted(backs.items(), key=lambda item: item[1])
    best = {(runner, bets[i].commission): odds for i, (runner, odds) in ordered}
    for index, (runner, odds) in lays.items():
        if bets[index].commission and odds < (
            back := best.get((runner, bets[index].commission), 0)
        ):
            raise InvalidRequestError(
                "wrong_side",
                f"lays at {odds:g} a runner that is backed at {back:g} with the same commission. "
                "On one exchange the lay price is the longer, so the two are probably swapped.",
                *("bets", index),
            )


def _check_repriced(race: Race, win_bets: WinPrices) -> None:
    withdrawn = 1 - race.win[race.starters].sum()
    if withdrawn <= _LARGE_WITHDRAWAL:
        return
    for index, (runner, odds) in win_bets.items():
        if _is_win_price(race, runner, odds):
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
