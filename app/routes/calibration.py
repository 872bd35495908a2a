"""Testing probabilities against results."""

from fastapi import APIRouter

from app.http.operation import heavy
from app.http.route import OperationRoute
from schemas.calibration import CalibrationRequest, ForecastsRequest, plan_of
from services import calibration
from services.calibration.results import Calibration

router = APIRouter(route_class=OperationRoute, tags=["calibration"])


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
