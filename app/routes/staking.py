"""Kelly stakes."""

from fastapi import APIRouter

from app.http.route import OperationRoute
from schemas.staking import SlateRequest, StakeRequest
from services.staking import SlateStakes, Stakes, size_bets, size_slate

router = APIRouter(route_class=OperationRoute, tags=["staking"])


@router.post("/stake", summary="Size the bets on a race or a match")
def stake(body: StakeRequest) -> Stakes:
    """Stakes that maximise the expected logarithm of wealth, across all the bets together."""
    return size_bets(body.event(), body.staking(), body.tote)


@router.post("/stake/slate", summary="Size the bets on many events at once")
def stake_slate(body: SlateRequest) -> SlateStakes:
    """As `/stake`, for independent events that share one bankroll and are all open together."""
    return size_slate(body.slate(), body.staking())
