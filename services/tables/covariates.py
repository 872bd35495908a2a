"""Covariates and factors from a table's columns, or derived from a football file's matches."""

from collections.abc import Sequence

import numpy as np

from services.arrays import Floats, Ints
from services.odds import Markets
from services.tables.calibration_input import Observations
from services.tables.headers import as_key


def read_covariates(
    observed: Observations, covariates: Sequence[str], factors: Sequence[str]
) -> tuple[dict[str, Floats], dict[str, list[str | None]]]:
    """A column of the file takes precedence over a derived one of the same name."""
    data, fixtures, rows = observed.data, observed.fixtures, _tested_rows(observed)
    needed = np.zeros(data.size, bool)
    needed[rows[observed.ledger.kept]] = True
    derived = {"form": fixtures.form, "weekend": fixtures.weekend} if fixtures else {}
    numbers = {}
    for name in covariates:
        derive = None if data.has(name) else derived.get(as_key(name))
        numbers[name] = (derive() if derive else data.numbers(name, needed))[rows]
    levels = {}
    for name in factors:
        seasons = fixtures and as_key(name) == "season" and not data.has(name)
        labels = fixtures.season if fixtures and seasons else data.labels(name)
        levels[name] = labels.map(lambda label: label or None).take(rows).tolist()
    return numbers, levels


def _tested_rows(observed: Observations) -> Ints:
    """The row that describes each market: in a table of selections, its favourite's."""
    if observed.rows is None or not isinstance(observed.forecasts, Markets):
        return np.arange(observed.data.size)
    return observed.rows[observed.forecasts.find_favourites()[0]]
