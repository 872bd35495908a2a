"""What FastAPI's OpenAPI document needs before client generators can use it."""

from functools import cache
from typing import Any

from fastapi import FastAPI

from app.http.replies import PROBLEM
from schemas.examples import REPORT

_FORM = "multipart/form-data"


def polish_document(app: FastAPI) -> None:
    write = app.openapi

    @cache
    def polished() -> dict[str, Any]:
        document = write()
        schemas = document["components"]["schemas"]
        for methods in document["paths"].values():
            for operation in methods.values():
                if form := operation.get("requestBody", {}).get("content", {}).get(_FORM):
                    _describe_form(form, schemas[form["schema"]["$ref"].rpartition("/")[2]])
                for status, response in operation["responses"].items():
                    if status != "200":
                        # FastAPI gives an error the media type of the route's success.
                        response["content"] = {PROBLEM.decode(): response["content"].popitem()[1]}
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


def _describe_form(form: dict[str, Any], schema: dict[str, Any]) -> None:
    """Swagger UI would join a list with commas, and invent a value for a field that has none."""
    fields = schema["properties"]
    lists = [name for name, field in fields.items() if field.get("type") == "array"]
    form["encoding"] = {
        name: {"style": "form", "explode": True} for name in lists if name != "files"
    }
    for field in fields.values():
        if "default" not in field and field.get("type") != "array":
            field["example"] = ""
