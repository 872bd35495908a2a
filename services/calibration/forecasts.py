"""Calibration of any forecaster's probabilities."""

from collections.abc import Sequence

import numpy as np

from services.arrays import Floats, first
from services.calibration.design import Plan
from services.calibration.results import Calibration
from services.calibration.study import Study
from services.dropping import DropReason, Ledger
from services.errors import InvalidRequestError, check_length


def calibrate_forecasts(
    probabilities: Sequence[float] | Floats,
    happened: Sequence[float | None] | Floats,
    plan: Plan,
    ledger: Ledger | None = None,
) -> Calibration:
    """`happened` is 1, 0, or None or NaN for a void row."""
    p, occurred = np.asarray(probabilities, float), np.asarray(happened, float)
    check_length(len(occurred), len(p), "forecasts", "occurred")
    plan.check_rows(len(p))
    ledger = ledger or Ledger(len(p))
    ledger.drop(np.isnan(occurred), DropReason.VOID)
    ledger.drop(p == occurred, DropReason.CERTAIN)
    if (row := first(ledger.kept & ~((p > 0) & (p < 1)))) is not None:
        value = float(p[row])
        advice = "Give the forecast before it was rounded."
        if not 0 <= value <= 1:
            advice = "Divide a percentage by 100."
        problem = (
            f"and a forecast is between 0 and 1, and not certain of what did not happen. {advice}"
        )
        raise InvalidRequestError("not_a_forecast", problem, "probabilities", row, value=value)
    p = p[ledger.kept]
    study = Study(occurred[ledger.kept], None, plan, ledger)
    return study.conclude(p, [study.report(p, "the forecasts", None, None)], [])
