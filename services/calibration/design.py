"""The columns of the regressions: log odds against, spline terms, covariates and factors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from services.arrays import Floats, Mask
from services.errors import NotEstimableError, check_length, quote, shorten
from services.job import check_limit
from services.margins import Method, Terms
from services.notices import Notice, WarningCode

KNOT_QUANTILES = (0.05, 0.275, 0.5, 0.725, 0.95)
LARGEST_COVARIATE = 1e100
Labels = Sequence[str | int | None]


@dataclass(frozen=True)
class Plan:
    """What to test, besides the probabilities and results themselves."""

    covariates: Mapping[str, Sequence[float | None] | Floats] = field(default_factory=dict)
    factors: Mapping[str, Labels] = field(default_factory=dict)
    knot_quantiles: Sequence[float] = KNOT_QUANTILES
    alpha: float = 0.01
    bins: int = 10
    groups: Labels | None = None

    def check_rows(self, rows: int) -> None:
        check_limit("max_markets", rows, "rows")
        check_limit("max_covariates", len(self.covariates) + len(self.factors), "covariates")
        for group, columns in (("covariates", self.covariates), ("factors", self.factors)):
            for name, values in columns.items():
                check_length(len(values), rows, "rows", group, name)
        if self.groups is not None:
            check_length(len(self.groups), rows, "rows", "groups")


@dataclass(frozen=True)
class Question:
    """Which probabilities to test. An `outcome` of None means each market's favourite."""

    methods: Sequence[Method]
    terms: Terms
    outcome: int | None
    # Whether the outcomes' order means something, as the ranked probability score needs.
    ordered: bool = True


@dataclass(frozen=True)
class Covariates:
    """`values` has a row for each column, and an entry for each row that is `complete`."""

    names: list[str]
    values: Floats
    complete: Mask


def log_odds_against(p: Floats) -> Floats:
    """x = ln(1/p − 1). A calibrated forecast has logit P(y = 1) = −x."""
    x: Floats = np.log1p(-p) - np.log(p)
    return x


def place_knots(x: Floats, quantiles: Sequence[float]) -> Floats:
    """Quantiles of x, with ties merged."""
    ordered = np.sort(x)
    rank = np.array(quantiles) * (len(x) - 1)
    below, above = ordered[np.floor(rank).astype(int)], ordered[np.ceil(rank).astype(int)]
    knots: Floats = below + rank % 1 * (above - below)
    knots = knots[np.append(True, np.diff(knots) > 1e-9)]
    distinct = 1 + np.count_nonzero(np.diff(ordered) > 1e-9)
    if len(knots) < 3 or distinct <= len(knots):
        raise NotEstimableError(
            "too_few_values",
            f"the probabilities take {distinct} distinct values and give {len(knots)} distinct "
            "knots, and a spline needs three knots and more values than knots",
        )
    return np.asarray(knots)


def spline_terms(x: Floats, knots: Floats) -> Floats:
    """Harrell's restricted cubic spline: k − 2 rows for k knots, linear beyond the outer two."""
    past = np.maximum(x - knots[:, None], 0)
    cubes = past * past * past
    inner, before, last = knots[:-2, None], knots[-2], knots[-1]
    tails = np.hstack([inner - last, before - inner]) / (last - before)
    terms: Floats = (cubes[:-2] + tails @ cubes[-2:]) / (last - knots[0]) ** 2
    return terms


def build_covariates(plan: Plan, kept: Mask, warnings: list[Notice]) -> Covariates | None:
    """The covariate columns for the kept rows. A factor gives one for each level but its first."""
    numbers = {name: np.array(values, float)[kept] for name, values in plan.covariates.items()}
    factors = {}
    for name, labels in plan.factors.items():
        levels, codes = code_levels(list(compress(labels, kept.tolist())))
        if len(levels) == 1:
            detail = f"The factor {quote(name)} has one level, and was ignored."
            warnings.append(Notice(WarningCode.SINGLE_LEVEL_FACTOR, detail))
        else:
            factors[name] = levels, codes
    if not (numbers or factors):
        return None
    known = [*numbers.values(), *(codes for _, codes in factors.values())]
    complete = np.asarray(~np.isnan(known).any(axis=0))
    present = {name: np.unique(codes[complete]) for name, (_, codes) in factors.items()}
    width = len(numbers) + sum(max(len(found) - 1, 1) for found in present.values())
    check_limit("max_covariates", width, "covariate columns, counting factor levels")
    check_limit("max_values", width * len(complete), "rows × covariate columns")
    names = [shorten(name) for name in numbers]
    columns = [values[complete] for values in numbers.values()]
    for name, (levels, codes) in factors.items():
        # A factor left with one level stays as a constant column, which the fits then name.
        for code in present[name][1:] if len(present[name]) > 1 else present[name]:
            names.append(f"{shorten(name)}[{shorten(levels[int(code)])}]")
            columns.append((codes[complete] == code).astype(float))
    return Covariates(names, np.array(columns).reshape(len(names), int(complete.sum())), complete)


def code_levels(labels: list[str | int | None]) -> tuple[list[str], Floats]:
    """The sorted levels, and each row's index among them, or NaN."""
    distinct = set(labels)
    levels = sorted({str(label) for label in distinct if label is not None})
    index = {level: float(code) for code, level in enumerate(levels)}
    code_of = {label: np.nan if label is None else index[str(label)] for label in distinct}
    return levels, np.fromiter(map(code_of.__getitem__, labels), float, len(labels))
