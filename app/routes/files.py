"""The same jobs on uploaded tables."""

from dataclasses import fields, replace
from typing import Any

from fastapi import APIRouter

from app.http.operation import heavy, streams_progress
from app.http.replies import Reply
from app.http.route import OperationRoute, returns_bytes
from schemas.base import Schema
from schemas.files import CalibrationForm, ImpliedFileForm, RacesForm
from services import calibration
from services.calibration.design import Plan
from services.calibration.results import Calibration
from services.margins.method import check_terms
from services.odds import Markets
from services.races import RaceStudy, study_races
from services.tables.calibration_input import Columns, read_observations
from services.tables.covariates import read_covariates
from services.tables.layouts import read_market_table
from services.tables.priced_csv import price_table
from services.tables.race_input import RaceColumns, read_races

router = APIRouter(route_class=OperationRoute, tags=["files"])


@router.post(
    "/implied/file",
    summary="Remove the margins in a spreadsheet",
    responses=returns_bytes("text/csv"),
)
@heavy
def implied_file(body: ImpliedFileForm) -> Reply:
    """The rows as sent, with a probability for each outcome, booksum, parameter and error.

    The header `X-Booksum-Warnings` lists the codes of any warnings.
    """
    check_terms([body.method], body.terms())
    table = read_market_table(body.upload(), body.odds_columns, body.bookmaker)
    content, codes = price_table(table, body.format, body.method, body.terms())
    headers = [(b"x-booksum-warnings", ", ".join(codes).encode())] if codes else []
    return Reply(content, b"text/csv; charset=utf-8", headers=headers)


@router.post("/calibrate/file", summary="Test the odds or forecasts in files")
@heavy
def calibrate_file(body: CalibrationForm) -> Calibration:
    """As `/calibrate`. The layouts of football-data.co.uk and tennis-data.co.uk need no options."""
    question, files = body.question(), body.upload(body.date_order)
    seen = read_observations(files, Columns(**_pick(body, Columns)), body.format)
    covariates, factors = read_covariates(seen, body.covariates, body.factors)
    plan = Plan(covariates, factors, body.knot_quantiles, body.alpha, body.bins)
    if seen.by_favourite:
        body.refuse_ignored("outcome", "on this table, which is always tested by its favourites")
        question = replace(question, outcome=None, ordered=seen.rows is None)
    if isinstance(seen.forecasts, Markets):
        markets = replace(seen.forecasts, outcomes=seen.labels)
        result = calibration.calibrate_odds(markets, seen.results, question, plan, seen.ledger)
    else:
        result = calibration.calibrate_forecasts(seen.forecasts, seen.results, plan, seen.ledger)
    return replace(result, source=seen.source, warnings=seen.data.warnings + result.warnings)


@router.post("/calibrate/races/file", summary="Fit order models to results files")
@heavy
@streams_progress
def calibrate_races_file(body: RacesForm) -> RaceStudy:
    """As `/calibrate/races`, from tables with a row for each runner."""
    seen = read_races(body.upload(), RaceColumns(**_pick(body, RaceColumns)), body.format)
    study = study_races(seen.markets, seen.finishes, seen.groups, body.plan(), seen.ledger)
    return replace(study, source=seen.source, warnings=seen.warnings + study.warnings)


def _pick(body: Schema, target: type[Columns | RaceColumns]) -> dict[str, Any]:
    return {field.name: getattr(body, field.name) for field in fields(target)}
