"""Kelly stakes."""

from fastapi import APIRouter

from app.http.route import OperationRoute
from schemas.staking import StakeRequest
from services.staking import Bet, Stakes, size_bets

router = APIRouter(route_class=OperationRoute, tags=["staking"])


@router.post("/stake", summary="Size the bets on a race")
def stake(body: StakeRequest) -> Stakes:
    """Stakes that maximise the expected logarithm of wealth, across all the bets together."""
    bets, tote = [Bet(**vars(bet)) for bet in body.bets], body.tote.build() if body.tote else None
    return size_bets(body.card(), body.model, bets, tote, body.staking())
