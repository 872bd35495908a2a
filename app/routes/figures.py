"""Drawing a result."""

from fastapi import APIRouter

from app.http.operation import heavy
from app.http.replies import Reply
from app.http.route import OperationRoute, returns_bytes
from schemas.figures import Drawable, ImageFormat, PlotQuery
from services import figures

router = APIRouter(route_class=OperationRoute, tags=["calibration"])
_IMAGES = {ImageFormat.SVG: "image/svg+xml", ImageFormat.PNG: "image/png"}


@router.post("/calibrate/plot", summary="Draw a report", responses=returns_bytes(*_IMAGES.values()))
@heavy
def plot(body: Drawable, query: PlotQuery) -> Reply:
    """Takes the response of any `/calibrate` operation, as it was returned."""
    return Reply(figures.draw_figure(body, query.format), _IMAGES[query.format].encode())
