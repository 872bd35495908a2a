"""Calibration as an analyst would script it, with pandas, `shin` and statsmodels."""

import numpy as np
import pandas as pd
import shin
import statsmodels.api as sm
from fastapi import APIRouter, UploadFile

from benchmarks.peers.margins import Markets, Result

router = APIRouter()


def logit_tests(y, p, covariates):
    """Koning and Zijm's fits with their Wald tests, as an analyst would write them."""
    found = []
    for extra in [np.empty((len(y), 0))] + ([covariates] if covariates.size else []):
        rows = ~np.isnan(extra).any(axis=1)
        x = np.log(1 / p[rows] - 1)
        t = np.quantile(x, [0.05, 0.275, 0.5, 0.725, 0.95])
        u = np.maximum(x[:, None] - t, 0) ** 3
        tails = (u[:, [4]] * (t[3] - t[:3]) - u[:, [3]] * (t[4] - t[:3])) / (t[4] - t[3])
        for terms in (u[:, :0], (u[:, :3] + tails) / (t[4] - t[0]) ** 2):
            design = np.column_stack([np.ones(len(x)), x, terms, extra[rows]])
            fit, eye = sm.Logit(y[rows], design).fit(disp=0), np.eye(design.shape[1])
            split = 2 + terms.shape[1]
            tests = [(eye, -eye[1]), *(part for part in (eye[2:split], eye[split:]) if len(part))]
            p_values = [float(fit.wald_test(test, scalar=True).pvalue) for test in tests]
            found.append(
                {"estimates": fit.params.tolist(), "errors": fit.bse.tolist(), "p": p_values}
            )
    return found


def analyst_report(odds, y, covariates):
    inverse = 1 / np.array(odds)
    by_shin = np.array([shin.calculate_implied_probabilities(market)[0] for market in odds])
    b, rows = inverse[:, 0], ~np.isnan(covariates).any(axis=1)
    design = np.column_stack([np.ones(len(b)), b, covariates])[rows]
    regression = sm.WLS((y - b)[rows], design, weights=1 / (b * (1 - b))[rows]).fit()
    return {
        "basic": logit_tests(y, b / inverse.sum(axis=1), covariates),
        "shin": logit_tests(y, by_shin, covariates),
        "mincer_zarnowitz": [regression.params.tolist(), regression.bse.tolist()],
    }


@router.post("/calibrate")
async def calibrate(body: Markets) -> Result:
    covariates = np.array(list(body.covariates.values())).reshape(-1, len(body.odds)).T
    return analyst_report(body.odds, (np.array(body.results) == 0).astype(float), covariates)


@router.post("/calibrate/file")
async def calibrate_files(files: list[UploadFile]) -> Result:
    odds = ["B365H", "B365D", "B365A"]
    columns = ["Date", "HomeTeam", "AwayTeam", "FTR", *odds]
    seasons = [pd.read_csv(file.file, usecols=columns, encoding="latin-1") for file in files]
    matches = pd.concat(seasons, keys=range(len(files)), names=["season"]).dropna(subset="FTR")
    matches = matches.reset_index("season").reset_index(drop=True)
    matches["day"] = pd.to_datetime(matches.Date, dayfirst=True, format="mixed")
    sides = [
        matches.assign(
            team=matches[team], points=matches.FTR.map({won: 3, "D": 1}).fillna(0), home=won == "H"
        )
        for team, won in (("HomeTeam", "H"), ("AwayTeam", "A"))
    ]
    played = pd.concat(sides).sort_values("day", kind="stable")
    points = played.groupby(["season", "team"]).points
    matches["form"] = (sum(points.shift(back) for back in (1, 2, 3)) / 3)[played.home]
    matches["weekend"] = matches.day.dt.weekday >= 4
    matches = matches.dropna(subset=odds)
    y, covariates = (
        (matches.FTR == "H").to_numpy(float),
        matches[["form", "weekend"]].to_numpy(float),
    )
    return analyst_report(matches[odds].to_numpy().tolist(), y, covariates)
