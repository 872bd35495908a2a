"""Removing margins with `shin` and penaltyblog."""

from typing import Any

import shin
from fastapi import APIRouter
from penaltyblog.implied import calculate_implied
from pydantic import BaseModel

router = APIRouter()
Result = dict[str, Any]


class Market(BaseModel):
    odds: list[float]
    positions: int = 3


class Markets(BaseModel):
    odds: list[list[float]]
    method: str = "shin"
    results: list[int] = []
    covariates: dict[str, list[float]] = {}


@router.post("/shin")
async def one_market(body: Market) -> Result:
    found = shin.calculate_implied_probabilities(body.odds, full_output=True)
    return {"probabilities": found.implied_probabilities, "z": found.z}


@router.post("/empty")
async def empty(body: Market) -> Result:
    return {}


@router.post("/shin/batch")
async def many_markets(body: Markets) -> Result:
    found = [shin.calculate_implied_probabilities(odds, full_output=True) for odds in body.odds]
    return {"probabilities": [f.implied_probabilities for f in found], "z": [f.z for f in found]}


@router.post("/penaltyblog")
async def any_method(body: Markets) -> Result:
    return {
        "probabilities": [calculate_implied(odds, body.method).probabilities for odds in body.odds]
    }
