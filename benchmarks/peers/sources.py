"""A comparison of sources as an analyst would script it, with `shin` and statsmodels."""

import numpy as np
import shin
from fastapi import APIRouter
from pydantic import BaseModel
from scipy import stats
from statsmodels.discrete.conditional_models import ConditionalLogit

from benchmarks.peers.margins import Result

router = APIRouter()


class Source(BaseModel):
    name: str
    odds: list[list[float]]


class Sources(BaseModel):
    sources: list[Source]
    results: list[int]


@router.post("/calibrate/sources")
async def compare(body: Sources) -> Result:
    """Paired log losses and one blend. It has no holdout, and no test for bias."""
    logs = np.log([list(map(shin.calculate_implied_probabilities, s.odds)) for s in body.sources])
    sources, markets, outcomes = logs.shape
    losses = -logs[:, np.arange(markets), body.results]
    design = np.hstack(
        [logs.reshape(sources, -1).T, np.tile(np.eye(outcomes)[:, 1:], (markets, 1))]
    )
    won, groups = np.eye(outcomes)[body.results].ravel(), np.repeat(np.arange(markets), outcomes)
    fit = ConditionalLogit(won, design, groups=groups).fit(disp=0)
    return {
        "log_loss": losses.mean(axis=1).tolist(),
        "p": [float(stats.ttest_rel(loss, losses[0]).pvalue) for loss in losses[1:]],
        "estimates": fit.params.tolist(),
        "errors": fit.bse.tolist(),
    }
