"""Koning and Zijm's Figure 1: each method's linear and spline fit against the 45° line."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

from services.calibration.results import Calibration, Fit, Report
from services.figures.style import (
    BLUE,
    GREY,
    INK,
    add_legend,
    add_note,
    describe_rows,
    draw,
    lay_out,
    level,
)
from services.inference import format_p


@draw.register
def draw_calibration(calibration: Calibration) -> Figure:
    """One row for each report."""
    reports, alpha = calibration.reports, calibration.alpha
    on_odds = reports[0].method is not None
    title = f"Calibration of {calibration.subject or ('the odds' if on_odds else 'the forecasts')}"
    rows = describe_rows(calibration.n, "markets" if on_odds else "forecasts", calibration.source)
    figure, panels = lay_out(title, rows, len(reports), 2)
    span = _span(reports)
    for report, (left, right) in zip(reports, panels, strict=True):
        _draw_panel(left, report, "linear", report.linear, span, alpha)
        left.plot(report.curve.probability, report.curve.linear, color=BLUE, label="Fit")
        left.set_ylabel("Observed frequency")
        _draw_panel(right, report, "spline", report.spline, span, alpha)
        _draw_spline(right, report, alpha)
    add_legend(figure)
    return figure


def _span(reports: list[Report]) -> tuple[float, float]:
    """The range of both axes in every panel: all the probabilities, and the bins' intervals."""
    values = [p for report in reports for p in report.curve.probability]
    values += [p for r in reports for b in r.bins for p in (b.frequency_lower, b.frequency_upper)]
    room = 0.04 * (max(values) - min(values)) + 1e-6
    return max(min(values) - room, 0), min(max(values) + room, 1)


def _draw_panel(
    axes: Axes, report: Report, name: str, fit: Fit | None, span: tuple[float, float], alpha: float
) -> None:
    axes.set(xlim=span, ylim=span, title=f"{report.method or 'forecasts'}: {name} fit")
    axes.set_xlabel("Implied probability" if report.method else "Forecast probability")
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    axes.plot(span, span, color=GREY, linewidth=0.8, label="No bias")
    centre, frequency, lower, upper = np.array(
        [
            (b.mean_probability, b.frequency, b.frequency_lower, b.frequency_upper)
            for b in report.bins
        ]
    ).T
    axes.vlines(centre, lower, upper, color=INK, linewidth=0.7, zorder=3)
    axes.plot(centre, frequency, "o", color=INK, zorder=3, label=f"Bins, {level(alpha)} interval")
    notes = [f"Test for bias: {format_p(fit.overall.p_value)}" if fit else "Not estimable"]
    if fit and fit.nonlinear:
        notes.append(f"Test for curvature: {format_p(fit.nonlinear.p_value)}")
    add_note(axes, *notes)


def _draw_spline(axes: Axes, report: Report, alpha: float) -> None:
    curve = report.curve
    if report.spline is None or curve.spline is None:
        return
    label = f"{level(alpha)} band"
    axes.fill_between(
        curve.probability, curve.lower, curve.upper, color=BLUE, alpha=0.2, lw=0, label=label
    )
    axes.plot(curve.probability, curve.spline, color=BLUE)
    knots = expit(-np.array(report.spline.knots or []))
    foot = np.full(len(knots), 0.02)
    axes.plot(knots, foot, "^", color=GREY, transform=axes.get_xaxis_transform(), label="Knots")
