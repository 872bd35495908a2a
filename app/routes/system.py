"""Health and metrics."""

from importlib.metadata import version

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse

from schemas.base import Schema, about
from schemas.problems import Problem

router = APIRouter(tags=["system"])
_VERSION = version("booksum")


class Health(Schema):
    """The service is answering."""

    status: str = about('Always "ok".')
    version: str = about("The version of booksum.")


@router.get("/health", operation_id="health", summary="Check that the service answers")
async def health() -> Health:
    """For liveness and readiness probes. It needs no API key."""
    return Health(status="ok", version=_VERSION)


@router.get(
    "/metrics",
    operation_id="metrics",
    summary="Prometheus metrics",
    response_class=PlainTextResponse,
    responses={401: {"model": Problem, "description": "The request has no valid API key."}},
)
async def metrics(request: Request) -> PlainTextResponse:
    """Summed over the serving processes."""
    authorization = request.headers.get("authorization", "").encode("latin-1")
    request.app.state.gateway.keys.check(authorization)
    content = request.app.state.metrics.render()
    return PlainTextResponse(content, media_type="text/plain; version=0.0.4")
