"""Settings, each also an environment variable BOOKSUM_<NAME>. docs/deployment.md lists them."""

import re
from dataclasses import fields
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, create_model
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from services.job import Limits


def _split(value: object) -> object:
    if not isinstance(value, str):
        return value
    items = [item.strip() for item in value.split(",") if item.strip()]
    if value.lstrip().startswith("[") or (value and not items):
        raise ValueError("give the values separated by commas")
    return items


def _as_prefix(value: str) -> str:
    if not re.fullmatch(r"[\w./~-]*", value, re.ASCII):
        raise ValueError("give a path, such as /api")
    return f"/{value.strip('/')}".rstrip("/")


CommaList = Annotated[list[str], NoDecode, BeforeValidator(_split)]

if TYPE_CHECKING:
    _LimitSettings = BaseSettings
else:
    _LimitSettings = create_model(
        "LimitSettings",
        __base__=BaseSettings,
        **{limit.name: (PositiveInt, limit.default) for limit in fields(Limits)},
    )


class Settings(_LimitSettings):
    model_config = SettingsConfigDict(env_prefix="BOOKSUM_", hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    root_path: Annotated[str, BeforeValidator(_as_prefix)] = ""
    workers: PositiveInt = 1
    heavy_workers: PositiveInt = 2
    queue_size: int = Field(16, ge=0)
    client_timeout: PositiveFloat = 30
    min_upload_rate: PositiveInt = 8192
    shutdown_timeout: PositiveInt = 120
    access_log: bool = True
    api_keys: CommaList = Field(default_factory=list, repr=False)
    cors_origins: CommaList = Field(default_factory=list)
    trusted_proxies: CommaList = Field(default_factory=list)

    @property
    def limits(self) -> Limits:
        return Limits(**{limit.name: getattr(self, limit.name) for limit in fields(Limits)})
