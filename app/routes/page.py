"""The web page: static files that call the public API."""

from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).parents[1] / "web"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# A browser must not mix the modules of two versions.
_REVALIDATE = {"cache-control": "no-cache"}


class _Modules(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_REVALIDATE)
        return response


def mount(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        headers = {"content-security-policy": _POLICY, "x-content-type-options": "nosniff"}
        return FileResponse(_FOLDER / "index.html", headers=headers | _REVALIDATE)

    app.mount("/static", _Modules(directory=_FOLDER / "static"))
