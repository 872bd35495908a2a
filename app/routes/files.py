"""The same jobs on uploaded tables."""

from fastapi import APIRouter

from app.http.operation import heavy, streams_progress
from app.http.replies import Reply
from app.http.route import OperationRoute, returns_bytes
from schemas.files import CalibrationForm, ColumnsForm, ImpliedFileForm, RacesForm
from services import tables
from services.calibration.design import Plan
from services.calibration.results import Calibration
from services.races import RaceStudy
from services.tables.options import Columns
from services.tables.results import MEDIA_TYPES, TableDescription, WrittenTable

router = APIRouter(route_class=OperationRoute, tags=["files"])
RETURNS_TABLE = returns_bytes(*MEDIA_TYPES.values())


def reply_with(table: WrittenTable) -> Reply:
    codes = ", ".join(table.warnings).encode()
    headers = [(b"x-booksum-warnings", codes)] if codes else []
    return Reply(table.content, table.media_type.encode(), headers=headers)


@router.post("/implied/file", summary="Remove the margins in a table", responses=RETURNS_TABLE)
@heavy
def implied_file(body: ImpliedFileForm) -> Reply:
    """The rows as sent, with their probabilities, booksum, parameter and error.

    The header `X-Booksum-Warnings` lists the codes of any warnings.
    """
    files, columns = body.upload(), body.fill(Columns)
    return reply_with(tables.price_table(files, columns, body.method, body.terms(), body.output))


@router.post("/calibrate/file", summary="Test the odds or forecasts in files")
@heavy
def calibrate_file(body: CalibrationForm) -> Calibration:
    """As `/calibrate`. The layouts of football-data.co.uk and tennis-data.co.uk need no options."""
    plan = Plan(knot_quantiles=body.knot_quantiles, alpha=body.alpha, bins=body.bins)
    return tables.calibrate_table(body.upload(), body.fill(Columns), body.question(), plan)


@router.post("/calibrate/races/file", summary="Fit order models to results files")
@heavy
@streams_progress
def calibrate_races_file(body: RacesForm) -> RaceStudy:
    """As `/calibrate/races`, from tables with a row for each runner or race."""
    return tables.study_race_table(body.upload(), body.fill(Columns), body.plan())


@router.post("/columns", summary="List a table's columns")
@heavy
def columns(body: ColumnsForm) -> TableDescription:
    """Each column with examples and a guess at its kind, so that a page can offer choices."""
    return tables.describe_columns(body.upload())
