"""A match's markets, from its main prices."""

from fastapi import APIRouter

from app.http.route import OperationRoute
from schemas.matches import MatchBatchRequest, MatchRequest
from services.matches import price_match, price_matches
from services.matches.pricing import PricedMatch, PricedMatches

router = APIRouter(route_class=OperationRoute, tags=["matches"])


@router.post("/match", summary="Price a whole match from its main prices")
def match(body: MatchRequest) -> PricedMatch:
    """Expected goals, totals, Asian handicaps, correct scores and same-match combinations."""
    return price_match(body, body.model, body.method, body.terms(), body.wanted([body]))


@router.post("/match/batch", summary="Price many matches")
def match_batch(body: MatchBatchRequest) -> PricedMatches:
    """As `/match`, without `scores`. A bad match gets null and an entry in `errors`."""
    matches = body.matches
    return price_matches(matches, body.model, body.method, body.terms(), body.wanted(matches))
