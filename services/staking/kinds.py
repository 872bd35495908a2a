"""What each kind of bet pays on. A new kind is a member of `BetPool` and a definition here."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from services.errors import InvalidRequestError, check_length
from services.ordering.pools import SHAPES, Shape
from services.ordering.race import Race
from services.ordering.tickets import read_ticket
from services.settlement import BetSide
from services.staking.bets import Bet, BetPool
from services.staking.conditions import Among, Beats, Condition, InOrder
from services.staking.mistakes import cannot_lose, check_can_lose, check_returns, check_shares


class Claim(NamedTuple):
    """If the condition holds, this share of a backer's stake is paid at these decimal odds."""

    condition: Condition
    odds: float
    share: float = 1.0
    # Whether it adds to the chance that the bet pays. Such claims never hold together.
    counted: bool = True


class Offer(NamedTuple):
    """A bet, with its odds read and its `runners` numbered among the starters."""

    bet: Bet
    odds: float
    runners: Sequence[int]
    race: Race


def _combination(shape: Shape, offer: Offer) -> list[Claim]:
    check_can_lose(shape.depth, offer.race, shape.ordered)
    if shape.ordered:
        return [Claim(InOrder(tuple((runner,) for runner in offer.runners)), offer.odds)]
    return [Claim(Among(tuple(sorted(offer.runners)), shape.depth), offer.odds)]


def _place(offer: Offer) -> list[Claim]:
    return _combination(Shape(1, offer.bet.places or 1, ordered=False), offer)


def _each_way(offer: Offer) -> list[Claim]:
    (placed,) = _place(offer)
    place_odds = 1 + (offer.odds - 1) * (offer.bet.place_fraction or 0)
    won = Claim(Among(tuple(offer.runners), 1), offer.odds, 0.5, counted=False)
    return [won, Claim(placed.condition, place_odds, 0.5)]


def _matchup(offer: Offer) -> list[Claim]:
    return [Claim(Beats(offer.runners[0], tuple(sorted(offer.runners[1:]))), offer.odds)]


def _ticket(offer: Offer) -> list[Claim]:
    allowed = read_ticket(offer.race, offer.bet.positions or (), "positions")
    if all(len(runners) == len(offer.race.starters) for runners in allowed):
        raise cannot_lose("allows every starter in every position")
    return [Claim(InOrder(tuple(map(tuple, allowed))), offer.odds)]


def _custom(offer: Offer) -> list[Claim]:
    given, race = offer.bet.returns or (), offer.race
    check_length(len(given), len(race.win), "outcomes", "returns")
    check_returns(given, race, offer.bet.side == BetSide.LAY)
    returns = [given[runner] for runner in race.starters.tolist()]
    # An outcome that was given no chance just never happens, but a scratching voids the bet.
    priced = sum(given[runner] > 1 for runner in race.priced.tolist())
    if sum(value > 1 for value in returns) < max(priced, 1):
        return []
    return [Claim(Among((n,), 1), r, counted=r > 1) for n, r in enumerate(returns) if r > 0]


class Kind(NamedTuple):
    claims: Callable[[Offer], list[Claim]]
    # Those of `_FIELDS` that it requires. It takes none of the others.
    fields: tuple[str, ...] = ("runners", "odds")
    # How many `runners` it names; None for two or more.
    size: int | None = 1


_FIELDS = ("runners", "odds", "places", "place_fraction", "positions", "returns")
KINDS = {
    BetPool.WIN: Kind(_place),
    BetPool.PLACE: Kind(_place, ("runners", "odds", "places")),
    BetPool.EACH_WAY: Kind(_each_way, ("runners", "odds", "places", "place_fraction")),
    BetPool.MATCHUP: Kind(_matchup, size=None),
    BetPool.TICKET: Kind(_ticket, ("positions", "odds"), size=0),
    BetPool.CUSTOM: Kind(_custom, ("returns",), size=0),
} | {BetPool(p): Kind(partial(_combination, s), size=s.size) for p, s in SHAPES.items()}


def read_claims(bet: Bet, odds: float, race: Race, numbers: dict[int, int]) -> list[Claim]:
    """Check a bet against the race. It has no claims if one of its runners does not start."""
    kind, runners = KINDS[bet.pool], bet.runners or ()
    _check_fields(bet, kind)
    check_shares(bet)
    size = max(len(runners), 2) if kind.size is None else kind.size
    if not len(runners) == len(set(runners)) == size:
        problem = (
            f'must name {size} different runners for "{bet.pool}", '
            f"and has {len(runners)} of which {len(set(runners))} differ."
        )
        raise InvalidRequestError("wrong_length", problem, "runners")
    for slot, runner in enumerate(runners):
        race.check_runner(runner, "runners", slot)
    named = list(runners)
    for position, allowed in enumerate(bet.positions or ()):
        for slot, runner in enumerate(allowed):
            race.check_runner(runner, "positions", position, slot)
        named += allowed
    if any(runner not in numbers for runner in named):
        return []
    return kind.claims(Offer(bet, odds, [numbers[runner] for runner in runners], race))


def _check_fields(bet: Bet, kind: Kind) -> None:
    for name in _FIELDS:
        if (name in kind.fields) == (getattr(bet, name) is None):
            pools = [f'"{pool}"' for pool, other in KINDS.items() if name in other.fields]
            rule = f"is required for {' and '.join(pools)}, and only there"
            if len(pools) > 2:
                rule = "is required" if name in kind.fields else "has no meaning there"
            problem = f'The pool is "{bet.pool}", and {name} {rule}.'
            raise InvalidRequestError("not_for_pool", problem, name)
