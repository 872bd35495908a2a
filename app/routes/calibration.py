"""Testing probabilities against results."""

from fastapi import APIRouter

from app.http.operation import heavy
from app.http.replies import Reply
from app.http.route import OperationRoute, returns_bytes
from schemas.calibration import (
    CalibrationRequest,
    ForecastsRequest,
    ImageFormat,
    PlotQuery,
    plan_of,
)
from services import calibration
from services.calibration.results import Calibration

router = APIRouter(route_class=OperationRoute, tags=["calibration"])
_IMAGES = {ImageFormat.SVG: "image/svg+xml", ImageFormat.PNG: "image/png"}


@router.post("/calibrate", summary="Test odds against results")
@heavy
def calibrate(body: CalibrationRequest) -> Calibration:
    """Whether each method's probabilities are biased, where, and which method predicts best."""
    return calibration.calibrate_rows(body.odds, body.results, body.question(), plan_of(body))


@router.post("/calibrate/forecasts", summary="Test any forecasts against results")
@heavy
def calibrate_forecasts(body: ForecastsRequest) -> Calibration:
    """The tests of `/calibrate`, on the probabilities of any model or forecaster."""
    return calibration.calibrate_forecasts(body.probabilities, body.occurred, plan_of(body))


@router.post(
    "/calibrate/plot",
    summary="Draw a calibration report",
    responses=returns_bytes(*_IMAGES.values()),
)
@heavy
def plot(body: Calibration, query: PlotQuery) -> Reply:
    """Takes the response of a calibration. Each method gets a row: linear fit, then spline."""
    return Reply(calibration.draw_figure(body, query.format), _IMAGES[query.format].encode())
