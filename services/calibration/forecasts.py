"""Calibration of any forecaster's probabilities."""

import numpy as np

from services.arrays import Floats
from services.calibration.design import Plan
from services.calibration.results import Calibration
from services.calibration.study import Study
from services.dropping import DropReason, Ledger
from services.errors import InvalidRequestError, check_length, quote


def calibrate_forecasts(p: Floats, occurred: Floats, plan: Plan, ledger: Ledger) -> Calibration:
    """`occurred` is 1, 0, or NaN for a void row."""
    check_length(len(occurred), len(p), "forecasts", "occurred")
    plan.check_rows(len(p))
    ledger.drop(np.isnan(occurred), DropReason.VOID)
    ledger.drop(p == occurred, DropReason.CERTAIN)
    for row in np.flatnonzero(ledger.kept & ~((p > 0) & (p < 1)))[:1].tolist():
        raise InvalidRequestError(
            f"probabilities[{row}] is {quote(p[row])}, and a forecast is between 0 and 1, and not "
            "certain of what did not happen. Give the forecast before it was rounded.",
            *("probabilities", row),
        )
    p = p[ledger.kept]
    study = Study(occurred[ledger.kept], None, plan, ledger)
    return study.conclude(p, [study.report(p, "the forecasts", None, None)], [])
