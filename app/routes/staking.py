"""Kelly stakes."""

from app.operations import Context, operation
from app.routes.inputs import read_race
from schemas.staking import StakeRequest, StakeResponse
from services.staking.bets import Bet, BetPool, read_offers
from services.staking.kelly import Stakes, size_bets
from services.staking.mistakes import choose_method
from services.staking.slip import Tote, write_slip


@operation("/stake", "Size the bets on a race", StakeResponse)
def stake(body: StakeRequest, context: Context) -> Stakes:
    """Stakes that maximise the expected logarithm of wealth, across all the bets together."""
    context.limits.check("max_bets", len(body.bets), "bets", "bets")
    race, model = read_race(body, context.limits), body.model.build()
    if body.odds and not (body.method or body.tote or body.format == "amount"):
        raise choose_method()
    tote = None
    if body.tote:
        totals = {BetPool(pool): money for pool, money in body.tote.totals or () if money}
        tote = Tote(body.tote.take, totals, body.tote.place_pool, body.tote.show_pool)
    odds = read_offers([bet.odds for bet in body.bets], body.format)
    bets = [Bet(b.pool, b.runners, o, b.places) for b, o in zip(body.bets, odds, strict=True)]
    slip = write_slip(race, bets, tote, body.bankroll or 1.0)
    context.expect(slip.check_size(context.limits) * model.effort(race.win))
    return size_bets(slip, model, body.kelly_fraction, body.max_expected_value)
