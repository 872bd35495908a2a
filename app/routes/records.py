"""Testing a record of bets."""

from fastapi import APIRouter

from app.http.operation import heavy
from app.http.route import OperationRoute
from schemas.records import RecordForm, RecordRequest
from services import records
from services.records.options import BetColumns
from services.records.results import RecordStudy

router = APIRouter(route_class=OperationRoute, tags=["value"])


@router.post("/calibrate/bets", summary="Test whether a record of bets is luck")
@heavy
def calibrate_bets(body: RecordRequest) -> RecordStudy:
    """Its return, the chance of that return by luck, and its value at the closing prices."""
    return records.study_record(body.record(), body.settings())


@router.post("/calibrate/bets/file", summary="Test the record of bets in files")
@heavy
def calibrate_bets_file(body: RecordForm) -> RecordStudy:
    """As `/calibrate/bets`. The table from `/consensus/file` needs no options."""
    return records.study_record_table(body.upload(), body.fill(BetColumns), body.settings())
