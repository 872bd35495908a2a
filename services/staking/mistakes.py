"""Ordinary mistakes in a bet's terms that read as an edge, and so would get a large stake."""

from collections.abc import Sequence

from services.errors import InvalidRequestError
from services.ordering.model import OrderModel
from services.ordering.race import Race
from services.settlement import BetSide
from services.staking.bets import Bet, BetPool

MAX_EXPECTED_VALUE = 10.0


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
