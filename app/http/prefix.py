"""Serving under a path prefix."""

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def route_path(scope: Scope) -> str:
    """The path as the routes know it."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))


class RestorePrefix:
    """Some proxies strip the prefix and others leave it. Starlette's mounts need it to be there."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, app = scope.get("path"), self._app
        scope["root_path"] = self._prefix
        if path == self._prefix:
            # The page's links are relative to a folder.
            app = RedirectResponse(f"{path}/")
        elif path and not path.startswith(f"{self._prefix}/"):
            scope["path"] = self._prefix + path
        await app(scope, receive, send)
