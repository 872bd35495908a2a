"""Prices that belong to another runner, time, market or side, and so read as an edge."""

from collections.abc import Sequence
from math import isclose

from services.arrays import Floats
from services.errors import InvalidRequestError
from services.ordering.race import Race
from services.settlement import BetSide
from services.staking.bets import Bet, BetPool

# The runner and odds of bets to win, by their index in the request.
WinPrices = dict[int, tuple[int, float]]
# An edge that is too good to be true, and one that a real difference of opinion can give.
_STRANGE_EDGE, _ORDINARY_EDGE = 1.0, 0.25
# A bet that was chosen for its value is no further than this under its fair odds.
_NEAR_FAIR = 0.02
# A withdrawal of more than this much of the book cuts the other prices.
_LARGE_WITHDRAWAL = 0.05
# Totes round their odds, and pay a minimum.
_TOTE_ROUNDING = 0.05
# Up to this booksum, an exchange's back and lay prices can be the same to within a tick.
_EXCHANGE_BOOKSUM = 1.02


def check_prices(
    race: Race, bets: Sequence[Bet], odds: Sequence[float], live: list[int], trusted: bool
) -> None:
    """`trusted` means that the request has vouched for large edges."""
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
        _check_copied(race, lays)
    if race.decimal_odds is None:
        _check_format(race, bets, backs | each_ways)
    if not trusted:
        _check_crossed(bets, backs, lays)
        _check_numbering(race, backs | each_ways, lays)


def _check_numbering(race: Race, backs: WinPrices, lays: WinPrices) -> None:
    """Refuse a huge edge if every win price would be ordinary on runners numbered another way."""
    win, offers = race.win.tolist(), backs | lays
    gains = {index: win[runner] * odds for index, (runner, odds) in backs.items()}
    gains |= {index: 1 / (win[runner] * odds) for index, (runner, odds) in lays.items()}
    if max(gains.values(), default=0) <= 1 + _STRANGE_EDGE or len(dict(offers.values())) < 2:
        return
    index = max(gains, key=gains.__getitem__)
    for meant, cause in (
        ([0.0, *win], "Runners are numbered from 0, and these seem to be numbered from 1."),
        (win[::-1], "The outcomes seem to be in the reverse order."),
    ):
        if all(abs(meant[runner] * odds - 1) <= _ORDINARY_EDGE for runner, odds in offers.values()):
            runner, odds = offers[index]
            problem = (
                f"is at {odds:g} on runner {runner}, whose fair odds are {1 / win[runner]:.3g}. "
                f"{cause} If the edge is real, state max_expected_value."
            )
            raise InvalidRequestError("wrong_runner", problem, "bets", index)


def _check_format(race: Race, bets: Sequence[Bet], backs: WinPrices) -> None:
    """Refuse a large edge that comes mostly from reading decimal odds as odds to 1."""
    as_decimal = {
        index: (race.win[runner], race.win[runner] * given - 1)
        for index, (runner, odds) in backs.items()
        if isinstance(given := bets[index].odds, int | float) and odds == given + 1
    }
    if any(edge < -_NEAR_FAIR for _, edge in as_decimal.values()):
        return
    for index, (p, edge) in as_decimal.items():
        if edge < p and edge + p > _ORDINARY_EDGE:
            to_one = f"{backs[index][1] - 1:g}"
            problem = (
                f"is at {to_one}, which that format reads as {to_one} to 1, an edge of "
                f"{edge + p:.0%}. If it is decimal odds, as /consensus returns, leave out format. "
                f'If not, write "{to_one}/1".'
            )
            raise InvalidRequestError("wrong_format", problem, "bets", index)


def _is_win_price(race: Race, runner: int, odds: float) -> bool:
    return race.decimal_odds is not None and isclose(odds, race.decimal_odds[runner], rel_tol=1e-5)


def _check_copied(race: Race, lays: WinPrices) -> None:
    copied = len(lays) > 1 and all(_is_win_price(race, *offer) for offer in lays.values())
    if copied and (race.booksum or 0) > _EXCHANGE_BOOKSUM:
        raise InvalidRequestError(
            "wrong_side",
            "The lays are all at the event's own odds, whose margin then reads as an edge. "
            "Those are prices to back at: give the exchange's lay prices, which are longer.",
            "bets",
        )


def _check_crossed(bets: Sequence[Bet], backs: WinPrices, lays: WinPrices) -> None:
    """Bets that pay the same commission are taken to be on one exchange, which cannot cross."""
    if not lays:
        return
    ordered = sorted(backs.items(), key=lambda item: item[1])
    best = {(runner, bets[i].commission): odds for i, (runner, odds) in ordered}
    for index, (runner, odds) in lays.items():
        if bets[index].commission and odds < (
            back := best.get((runner, bets[index].commission), 0)
        ):
            raise InvalidRequestError(
                "wrong_side",
                f"lays at {odds:g} a runner that is backed at {back:g} with the same commission. "
                "On one exchange the lay price is the longer, so the two are probably swapped. "
                "If they are on different exchanges, state max_expected_value.",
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
