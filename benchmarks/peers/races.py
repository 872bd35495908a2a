"""Race fits with statsmodels and `winning`."""

import csv
import io
from itertools import groupby

import numpy as np
import winning
from fastapi import APIRouter, UploadFile
from statsmodels.discrete.conditional_models import ConditionalLogit

from benchmarks.peers.margins import Result
from benchmarks.peers.ordering import abilities

router = APIRouter()


def read_races(file):
    """Each race's odds with the finishers first, and how many of the first three are known."""
    for _, rows in groupby(csv.DictReader(io.TextIOWrapper(file)), lambda row: row["race_id"]):
        runners = [(row["finish"].split()[0], row["win_odds"]) for row in rows]
        runners = sorted(
            (int(at) if at.isdigit() else 99, float(odds)) for at, odds in runners if odds != "---"
        )
        places = [place for place, _ in runners]
        if depth := next((known for known in range(3) if places.count(known + 1) != 1), 3):
            yield np.array([odds for _, odds in runners]), depth


@router.post("/conditional-logit")
async def exponents(files: list[UploadFile]) -> Result:
    races, estimates = list(read_races(files[0].file)), []
    for home in range(3):
        contests = [-np.log(odds[home:]) for odds, depth in races if depth > home]
        won = np.concatenate([np.eye(1, len(contest))[0] for contest in contests])
        groups = np.repeat(np.arange(len(contests)), list(map(len, contests)))
        fit = ConditionalLogit(won, np.concatenate(contests)[:, None], groups=groups).fit(disp=0)
        estimates.append([float(fit.params[0]), float(fit.bse[0])])
    return {"estimates": estimates}


@router.post("/henery-likelihood")
async def henery_likelihood(files: list[UploadFile]) -> Result:
    total = 0.0
    for odds, depth in read_races(files[0].file):
        total += np.log(
            winning.ordered_probabilities(abilities(odds), k=depth)[tuple(range(depth))]
        )
    return {"log_likelihood": total}
