"""The application factory."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import metadata

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from app.http.gateway import Gateway
from app.http.metrics import Metrics
from app.http.observe import Observe
from app.http.prefix import RestorePrefix
from app.http.problems import RefusalError, problem_reply
from app.http.route import Shortcut
from app.http.validation import refusal
from app.openapi import polish_document
from app.routes import OPERATIONS, ROUTES, page, system
from app.settings import Settings
from app.workers.memory import keep_freed_pieces
from app.workers.pool import WorkerPool
from services.errors import ErrorCode, quote


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()
    metrics, about = Metrics(), metadata("booksum")
    pool = WorkerPool(settings.heavy_workers, settings.queue_size, metrics)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with pool.running():
            # A full collection that had to walk every imported module would stall requests.
            gc.freeze()
            keep_freed_pieces()
            yield

    app = FastAPIOffline(
        title="booksum",
        version=about["Version"],
        description=f"{about['Summary']}.",
        routes=[*ROUTES, *system.router.routes],
        separate_input_output_schemas=False,
        redoc_url=None,
        lifespan=lifespan,
        redirect_slashes=False,
        # The page would otherwise ask an outside site to validate the document.
        swagger_ui_parameters={"validatorUrl": None},
        # Requests are observed by `Observe`, and nothing is sent anywhere else.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    polish_document(app)
    app.state.metrics, app.state.gateway = metrics, Gateway(settings, pool)
    page.mount(app)
    for kind in (HTTPException, RequestValidationError, RefusalError, Exception):
        app.add_exception_handler(kind, _answer_error)

    # The last middleware added is the first that a request meets.
    app.add_middleware(Shortcut, routes=app.routes, gateway=app.state.gateway)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Encoding", "X-Request-ID"],
            expose_headers=["X-Request-ID", "Retry-After", "X-Booksum-Warnings"],
        )
    paths = {*OPERATIONS, "/", "/health", "/metrics", "/docs", "/openapi.json"}
    app.add_middleware(Observe, metrics=metrics, paths=paths, log=settings.access_log)
    if settings.root_path:
        app.add_middleware(RestorePrefix, prefix=settings.root_path)
    return app


async def _answer_error(request: Request, error: Exception) -> Response:
    path = quote(request.scope["path"])
    if isinstance(error, RequestValidationError):
        error = refusal([problem | {"loc": problem["loc"][1:]} for problem in error.errors()])
    elif isinstance(error, HTTPException) and error.status_code == 405:
        allowed = (error.headers or {}).get("Allow", "GET, HEAD")
        detail, allow = f"{path} takes {allowed}.", [(b"allow", allowed.encode())]
        error = RefusalError(ErrorCode.METHOD_NOT_ALLOWED, detail, headers=allow)
    elif isinstance(error, HTTPException):
        detail = f"There is nothing at {path}. /docs lists the operations."
        error = RefusalError(ErrorCode.NOT_FOUND, detail)
    reply = problem_reply(error)
    headers = {name.decode(): value.decode() for name, value in reply.headers}
    return Response(reply.body, reply.status, headers, reply.media_type.decode())
