"""Finishing orders from win odds."""

from fastapi import APIRouter

from app.http.route import OperationRoute
from schemas.ordering import OrderingBatchRequest, OrderingRequest
from services.ordering import price_race, price_races
from services.ordering.batch import Orderings
from services.ordering.pricing import Ordering

router = APIRouter(route_class=OperationRoute, tags=["ordering"])


@router.post("/ordering", summary="Price the finishing orders of a race")
def ordering(body: OrderingRequest) -> Ordering:
    """From win odds or probabilities to places, exotic pools, tickets and matchups."""
    tickets = [ticket.positions for ticket in body.tickets]
    return price_race(body.card(), body.wanted(), tickets, body.matchups)


@router.post("/ordering/batch", summary="Price the finishing orders of many races")
def ordering_batch(body: OrderingBatchRequest) -> Orderings:
    """A bad race gets a null result and an entry in `errors`."""
    rows = body.odds or body.probabilities or ()
    return price_races(rows, body.method, body.terms(), body.wanted())
