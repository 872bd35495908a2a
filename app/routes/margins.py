"""Removing a margin, and putting one on."""

from fastapi import APIRouter

from app.http.route import OperationRoute
from schemas.margins import (
    CompareRequest,
    ImpliedBatchRequest,
    ImpliedRequest,
    PriceRequest,
    ShinBatchRequest,
    ShinRequest,
)
from services import margins
from services.margins.batch import ImpliedBatch, ShinBatch
from services.margins.inverse import PricedMarket
from services.margins.market import Comparison, FairMarket, ShinMarket

router = APIRouter(route_class=OperationRoute, tags=["margins"])


@router.post("/implied", summary="Remove the margin from one market")
def implied(body: ImpliedRequest) -> FairMarket:
    """Fair probabilities and odds, by any of the margin methods."""
    return margins.imply(body.odds, body.method, body.terms())


@router.post("/shin", summary="Remove the margin by Shin's method")
def shin(body: ShinRequest) -> ShinMarket:
    """As `/implied` with the method `shin`, and with the insider fraction `z`."""
    return margins.imply_shin(body.odds, body.terms())


@router.post("/implied/batch", summary="Remove the margin from many markets")
def implied_batch(body: ImpliedBatchRequest) -> ImpliedBatch:
    """The response is by column. A bad market gets nulls and an entry in `errors`."""
    return margins.imply_batch(body.odds, body.method, body.terms())


@router.post("/shin/batch", summary="Remove many margins by Shin's method")
def shin_batch(body: ShinBatchRequest) -> ShinBatch:
    """As `/implied/batch` with the method `shin`, and with the column `z` for `parameter`."""
    return margins.imply_shin_batch(body.odds, body.terms())


@router.post("/implied/compare", summary="Compare the margin methods on one market")
def compare(body: CompareRequest) -> Comparison:
    """Every method that needs no extra input, side by side."""
    return margins.compare_methods(body.odds, body.terms())


@router.post("/price", summary="Put a margin on fair probabilities")
def price(body: PriceRequest) -> PricedMarket:
    """The inverse of `/implied`, with the prices also as a bookmaker would print them."""
    return margins.add_margin(body.probabilities, body.overround, body.method, body.terms())
