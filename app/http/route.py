"""The FastAPI route of every operation.

FastAPI matches it, runs its dependencies and documents it. The gateway reads its body, since a
long one must reach a worker unparsed: parsing it here would stall every other request.
"""

from collections.abc import Callable, Coroutine, Sequence
from inspect import Parameter, Signature, getdoc
from typing import Annotated, Any

from fastapi import Body, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import WrapValidator
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.gateway import Gateway
from app.http.operation import Operation
from app.http.prefix import route_path
from app.http.replies import JSON, Reply
from app.workers.relay import EVENT_STREAM
from schemas.problems import Problem
from schemas.responses import wire_type

_ERRORS = {
    400: "The body is not JSON.",
    401: "API keys are configured, and the request has none of them.",
    408: "The body stopped arriving, or came too slowly.",
    413: "The request is past a limit.",
    415: "The body has an encoding other than gzip.",
    422: "The request is wrong, or has no answer.",
    503: "The queue for heavy work is full, or a worker died. Retry after `Retry-After` seconds.",
}


def returns_bytes(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route whose handler returns a `Reply` of one of these types."""
    binary = {"schema": {"type": "string", "format": "binary"}}
    # Client generators take the first type, and this is the one that they all know to be bytes.
    return {200: {"content": dict.fromkeys(["application/octet-stream", *media_types], binary)}}


class OperationRoute(APIRoute):
    """Its function's name is the operation's ID, and its return type the response's schema."""

    def __init__(self, path: str, endpoint: Callable[..., object], **options: Any) -> None:
        self.operation = operation = Operation(path, endpoint)
        responses = {
            status: {"model": Problem, "description": meaning}
            for status, meaning in _ERRORS.items()
        }
        if operation.streams:
            responses[200] = {"content": {EVENT_STREAM.decode(): {"schema": {"type": "string"}}}}
        if operation.result is Reply:
            options |= {"response_model": None, "response_class": Response}
        else:
            options |= {"response_model": wire_type(operation.result)}
        options |= {
            "operation_id": endpoint.__name__,
            "description": getdoc(endpoint),
            "response_description": "The result.",
            "responses": responses | options["responses"],
        }
        super().__init__(path, _endpoint_of(operation), **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_unread(request: Request) -> Response:
            return await handle(_Unread(request.scope, request.receive))

        return handle_unread


class _Unread(Request):
    """Shows FastAPI a stand-in for the body, so that the real one stays on the connection."""

    async def body(self) -> bytes:
        return b"{}"


class _Handover(Response):
    def __init__(self, operation: Operation) -> None:
        super().__init__()
        self._operation = operation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await scope["app"].state.gateway.serve(self._operation, scope, receive, send)


def _endpoint_of(operation: Operation) -> Callable[..., object]:
    async def endpoint(**_: object) -> Response:
        return _Handover(operation)

    unchecked = WrapValidator(lambda stand_in, _: stand_in)
    body = Body(media_type="multipart/form-data" if operation.takes_files else JSON.decode())
    kinds: dict[str, Any] = {"body": Annotated[operation.body.schema, unchecked, body]}
    if operation.query:
        kinds["query"] = Annotated[operation.query.schema, Query()]
    parameters = [Parameter(n, Parameter.KEYWORD_ONLY, annotation=k) for n, k in kinds.items()]
    vars(endpoint)["__signature__"] = Signature(parameters)
    return endpoint


class Shortcut:
    """Go straight to a route that has no dependencies to run.

    The router and its request handling add two fifths to the time of one /shin, which would make
    it slower than the `shin` package behind a plain endpoint.
    """

    def __init__(self, app: ASGIApp, routes: Sequence[BaseRoute], gateway: Gateway) -> None:
        self._app, self._gateway = app, gateway
        self._operations = {
            route.path: route.operation
            for route in routes
            if isinstance(route, OperationRoute) and not route.dependant.dependencies
        }

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Any:
        if scope.get("method") == "POST" and (operation := self._operations.get(route_path(scope))):
            return self._gateway.serve(operation, scope, receive, send)
        return self._app(scope, receive, send)
