"""Finishing orders with `winning`."""

from itertools import permutations

import numpy as np
import winning
from fastapi import APIRouter

from benchmarks.peers.margins import Market, Markets, Result

router = APIRouter()


def abilities(odds):
    inverse = 1 / np.array(odds)
    return winning.calibrate_abilities(inverse / inverse.sum())


def trifectas(odds, top=None):
    table = np.array(list(permutations(range(len(odds)), 3)))
    chances = winning.ordered_probabilities(abilities(odds), k=3)[tuple(table.T)]
    kept = np.argsort(-chances)[:top]
    return {"runners": table[kept].tolist(), "probabilities": chances[kept].tolist()}


@router.post("/trifectas")
async def one_race(body: Market) -> Result:
    return trifectas(body.odds)


@router.post("/trifectas/batch")
async def many_races(body: Markets) -> Result:
    return {"results": [trifectas(odds, 10) for odds in body.odds]}


@router.post("/ranks")
async def ranks(body: Market) -> Result:
    return {"ranks": winning.rank_probabilities(abilities(body.odds))[:, : body.positions].tolist()}
