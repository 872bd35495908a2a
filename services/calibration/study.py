"""The whole test strategy, for one set of results and any number of forecasts of them."""

from dataclasses import replace

import numpy as np

from services.arrays import Floats, Mask
from services.calibration.curve import trace_curve
from services.calibration.design import (
    Covariates,
    Plan,
    build_covariates,
    log_odds_against,
    place_knots,
)
from services.calibration.groups import fit_groups, split_rows
from services.calibration.regression import Regression, fit_logit, fit_mincer_zarnowitz
from services.calibration.reliability import Reliability, hosmer_lemeshow
from services.calibration.results import (
    Calibration,
    Fit,
    Fits,
    GroupFit,
    MarketScores,
    MethodComparison,
    Report,
)
from services.calibration.verdict import reach_verdict
from services.dropping import Ledger
from services.errors import InvalidRequestError, NotEstimableError
from services.inference import Test, critical_value
from services.margins.method import Method
from services.notices import Notice, WarningCode

_REVERSED = Notice(
    WarningCode.RESULTS_REVERSED,
    "The outcome happens less often as its probability rises. Columns or result labels are "
    "probably swapped; check them before you read this as bias.",
)


class Study:
    """`y` and `odds` have an entry for each row that the ledger keeps."""

    def __init__(self, y: Floats, odds: Floats | None, plan: Plan, ledger: Ledger) -> None:
        if not len(y):
            raise ledger.explain("No rows are left to test.")
        self._y, self._odds, self._plan, self._ledger = y, odds, plan, ledger
        self.warnings: list[Notice] = []
        self._covariates = build_covariates(plan, ledger.kept, self.warnings)
        self._groups = None if plan.groups is None else split_rows(plan.groups, ledger.kept)

    def report(
        self, p: Floats, subject: str, method: Method | None, market: MarketScores | None
    ) -> Report:
        x, plan, alpha = log_odds_against(p), self._plan, self._plan.alpha
        try:
            linear = fit_logit(self._y, x, None, None, alpha)
        except NotEstimableError as error:
            raise self._ledger.explain(f"Nothing can be fitted: {error.problem}.") from None
        slope = linear.coefficients[1] / np.sqrt(linear.covariance[1, 1])
        if slope > critical_value(alpha):
            # A forecaster can be that bad. A bookmaker cannot.
            if self._odds is not None:
                raise InvalidRequestError(
                    "results_reversed", f"The results look reversed. {_REVERSED.detail}", "results"
                )
            self._warn(_REVERSED)
        spline = self._attempt("spline", x, bent=True, covariates=None)
        covariates = full = None
        if self._covariates:
            covariates = self._attempt("covariates", x, bent=False, covariates=self._covariates)
            full = self._attempt("full", x, bent=True, covariates=self._covariates)
        by_group, stability = self._fit_groups(p)
        fits = Fits(
            linear=linear.fit,
            spline=spline.fit if spline else None,
            covariates=covariates.fit if covariates else None,
            full=full.fit if full else None,
            by_group=by_group,
            stability=stability,
        )
        curve = trace_curve(p, linear, spline, alpha)
        reliability = Reliability(p, self._y, self._odds)
        bins, scores = reliability.bins(plan.bins, alpha), reliability.scores()
        verdict = reach_verdict(
            subject, fits, bool(self._covariates), curve, market, scores.log_loss, alpha
        )
        summary = " ".join([verdict.summary, *self._ledger.describe()])
        return Report(
            **vars(fits),
            method=method,
            verdict=replace(verdict, summary=summary),
            curve=curve,
            bins=bins,
            hosmer_lemeshow=hosmer_lemeshow(bins, alpha),
            scores=scores,
            market=market,
        )

    def conclude(
        self, raw: Floats, reports: list[Report], comparisons: list[MethodComparison]
    ) -> Calibration:
        """`raw` holds the inverse odds with their margin, or else the forecasts."""
        regression, dropped = self._mincer_zarnowitz(raw), self._ledger.summary()
        return Calibration(
            n=len(raw),
            dropped=dropped,
            alpha=self._plan.alpha,
            reports=reports,
            mincer_zarnowitz=regression,
            comparisons=comparisons,
            warnings=self.warnings,
        )

    def _attempt(
        self, name: str, x: Floats, bent: bool, covariates: Covariates | None
    ) -> Regression | None:
        rows: Mask | slice = covariates.complete if covariates else slice(None)
        x = x[rows]
        try:
            if not len(x):
                raise NotEstimableError("too_few_rows", "no row has every covariate")
            knots = place_knots(x, self._plan.knot_quantiles) if bent else None
            return fit_logit(self._y[rows], x, knots, covariates, self._plan.alpha)
        except NotEstimableError as error:
            self._warn_not_estimable(name, error)
            return None

    def _fit_groups(self, p: Floats) -> tuple[list[GroupFit] | None, Test | None]:
        if self._groups is None:
            return None, None
        by_group, stability, notices = fit_groups(p, self._y, self._groups, self._plan.alpha)
        for notice in notices:
            self._warn(notice)
        return by_group, stability

    def _mincer_zarnowitz(self, raw: Floats) -> Fit | None:
        rows, covariates = raw < 1, self._covariates
        if covariates:
            values = covariates.values[:, rows[covariates.complete]]
            rows &= covariates.complete
            covariates = Covariates(covariates.names, values, rows)
        try:
            return fit_mincer_zarnowitz(
                self._y[rows], raw[rows], covariates, self._plan.alpha, self._odds is not None
            )
        except NotEstimableError as error:
            self._warn_not_estimable("mincer_zarnowitz", error)
            return None

    def _warn_not_estimable(self, name: str, error: NotEstimableError) -> None:
        self._warn(Notice(WarningCode.NOT_ESTIMABLE, f"There is no {name} fit: {error.problem}."))

    def _warn(self, notice: Notice) -> None:
        if notice not in self.warnings:
            self.warnings.append(notice)
