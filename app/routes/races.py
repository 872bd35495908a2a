"""Fitting the bias and the order models to race results."""

from fastapi import APIRouter

from app.http.operation import heavy, streams_progress
from app.http.route import OperationRoute
from schemas.races import RacesRequest
from services.races import RaceStudy, study_rows

router = APIRouter(route_class=OperationRoute, tags=["races"])


@router.post("/calibrate/races", summary="Fit order models to race results")
@heavy
@streams_progress
def calibrate_races(body: RacesRequest) -> RaceStudy:
    """The favourite-longshot bias, and the order model that fits best.

    With `Accept: text/event-stream`, the response is `progress` events (`done`, `total`, `stage`)
    and then one `result` or `error` event.
    """
    return study_rows(body.odds, body.finishes, body.groups, body.plan())
