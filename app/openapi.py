"""What FastAPI's OpenAPI document needs before client generators can use it."""

from functools import cache
from typing import Any

from fastapi import FastAPI

from app.http.replies import PROBLEM
from schemas.examples import REPORT


def polish_document(app: FastAPI) -> None:
    write = app.openapi

    @cache
    def polished() -> dict[str, Any]:
        document = write()
        for methods in document["paths"].values():
            for operation in methods.values():
                for status, response in operation["responses"].items():
                    if status != "200":
                        # FastAPI gives an error the media type of the route's success.
                        response["content"] = {PROBLEM.decode(): response["content"].popitem()[1]}
        schemas = document["components"]["schemas"]
        # It also drops the nulls from examples, and this one needs its own.
        schemas["CalibrationResponse"]["examples"] = [REPORT]
        for schema in schemas.values():
            for field in schema.get("properties", {}).values():
                # Generators name inline types after titles, and these only repeat the field's name.
                field.pop("title", None)
        # A key is needed only where some are configured.
        document["components"]["securitySchemes"] = {"ApiKey": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{}, {"ApiKey": []}]}

    app.openapi = polished  # type: ignore[method-assign]
