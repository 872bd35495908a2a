"""Comparing several sources of forecasts, and blending them."""

from fastapi import APIRouter

from app.http.operation import heavy
from app.http.route import OperationRoute
from schemas.sources import BlendRequest, SourcesForm, SourcesRequest
from services import sources
from services.sources.columns import SourceColumns
from services.sources.results import BlendedMarkets, SourceComparison
from services.tables.options import Columns

router = APIRouter(route_class=OperationRoute, tags=["sources"])


@router.post("/calibrate/sources", summary="Find the best of several sources, and blend them")
def calibrate_sources(body: SourcesRequest) -> SourceComparison:
    """Scores each source on the same markets, tests what each adds, and fits a recipe."""
    return sources.compare_rows(body.forecasters(), body.results, body.plan())


@router.post("/calibrate/sources/file", summary="Compare and blend the sources in files")
@heavy
def calibrate_sources_file(body: SourcesForm) -> SourceComparison:
    """As `/calibrate/sources`. A football or tennis file needs no options."""
    columns, named = body.fill(Columns), body.fill(SourceColumns)
    return sources.compare_table(body.upload(), columns, named, body.plan())


@router.post("/blend", summary="Price new markets by a fitted blend")
def blend(body: BlendRequest) -> BlendedMarkets:
    """With one source this is a recalibration. A bad market gets null and an entry in `errors`."""
    return sources.blend_markets(body.forecasters(), body.recipe, body.terms())
