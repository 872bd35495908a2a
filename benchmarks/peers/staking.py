"""A slate of win bets with SciPy's SLSQP, over the listed joint outcomes."""

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel
from scipy.optimize import minimize

from benchmarks.peers.margins import Result

router = APIRouter()


class Bet(BaseModel):
    runners: list[int]
    odds: float


class Event(BaseModel):
    probabilities: list[float]
    bets: list[Bet]


class Slate(BaseModel):
    events: list[Event]
    max_exposure: float = 0.5
    # Whether SLSQP is given the gradient, or finds it by differences as it does by default.
    gradient: bool = False


@router.post("/stake/slate")
async def slate(body: Slate) -> Result:
    outcomes = np.indices([len(event.probabilities) for event in body.events], np.int8)
    chances, columns = 1.0, []
    for event, won in zip(body.events, outcomes.reshape(len(outcomes), -1), strict=True):
        chances = chances * np.array(event.probabilities)[won]
        columns += [(won == bet.runners[0]) * bet.odds - 1 for bet in event.bets]
    profits = np.array(columns)

    def loss(stakes):
        wealth = 1 + stakes @ profits
        value = -chances @ np.log(wealth)
        return (value, -(profits @ (chances / wealth))) if body.gradient else value

    room = {"fun": lambda x: body.max_exposure - x.sum(), "jac": lambda x: -np.ones(len(x))}
    best = minimize(
        loss,
        np.zeros(len(profits)),
        jac=body.gradient,
        method="SLSQP",
        bounds=[(0, 1)] * len(profits),
        constraints=room | {"type": "ineq"},
        tol=1e-10,
    )
    return {"stakes": best.x.tolist(), "expected_log_growth": -float(best.fun)}
