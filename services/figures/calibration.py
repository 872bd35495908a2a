"""Koning and Zijm's Figure 1: each method's linear and spline fit against the 45° line."""

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

from services.calibration.results import Calibration, Fit, Report
from services.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    add_legend,
    add_note,
    describe_rows,
    draw,
    lay_out,
    level,
    plain,
)
from services.inference import critical_value, format_p
from services.job import check_limit

_MOST_LABELS = 20


@draw.register
def draw_calibration(calibration: Calibration) -> Figure:
    """One row for each report, and another for its groups."""
    reports, alpha = calibration.reports, calibration.alpha
    on_odds = reports[0].method is not None
    title = f"Calibration of {calibration.subject or ('the odds' if on_odds else 'the forecasts')}"
    rows = describe_rows(calibration.n, "markets" if on_odds else "forecasts", calibration.source)
    grouped = [report for report in reports if report.by_group]
    figure, panels = lay_out(title, rows, len(reports) + len(grouped), 2)
    span = _span(reports)
    for report, (left, right) in zip(reports, panels, strict=False):
        _draw_panel(left, report, "linear", report.linear, span, alpha)
        left.plot(report.curve.probability, report.curve.linear, color=BLUE, label="Fit")
        left.set_ylabel("Observed frequency")
        _draw_panel(right, report, "spline", report.spline, span, alpha)
        _draw_spline(right, report, alpha)
    for report, pair in zip(grouped, panels[len(reports) :], strict=True):
        _draw_groups(pair, report, alpha)
    add_legend(figure, 6)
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


def _draw_groups(pair: list[Axes], report: Report, alpha: float) -> None:
    """How far each group's level is out, in one panel, and its slope in the other."""
    groups, source = report.by_group or [], report.method or "forecasts"
    check_limit("max_groups", len(groups), "groups", "reports")
    gaps = [(100 * (g.frequency - g.mean_probability), 100 * g.std_error) for g in groups]
    slopes = [_slope(group.linear) for group in groups]
    named = range(0, len(groups), ceil(len(groups) / _MOST_LABELS))
    labels = _abbreviate([groups[place].group for place in named])
    for axes, pairs, null in zip(pair, (gaps, slopes), (0, -1), strict=True):
        (values, errors), places = np.array(pairs).T, np.arange(len(groups))
        reach = critical_value(alpha) * errors
        axes.axhline(null, color=GREY, linewidth=0.8)
        axes.vlines(places, values - reach, values + reach, color=ORANGE, linewidth=0.8)
        axes.plot(places, values, "o", color=ORANGE, label=f"Groups, {level(alpha)} interval")
        if len(labels) * max(map(len, labels)) > 32:
            axes.set_xticks(named, labels, rotation=45, ha="right", rotation_mode="anchor", size=7)
        else:
            axes.set_xticks(named, labels)
        axes.set(xlim=(-0.7, len(groups) - 0.3), ymargin=0.15)
    pair[0].set(title=f"{source}: level by group", ylabel="Frequency less probability, in points")
    pair[1].set_title(f"{source}: slope by group")
    if report.stability:
        add_note(pair[0], f"Test for a difference: {format_p(report.stability.p_value)}")


def _slope(fit: Fit | None) -> tuple[float, float]:
    found = [c for c in fit.coefficients if c.name == "slope"] if fit else []
    return (found[0].estimate, found[0].std_error or 0) if found else (np.nan, 0)


def _abbreviate(labels: list[str]) -> list[str]:
    """Cut at their ends, unless that is where they differ."""
    stems = [label.removesuffix(".csv") for label in labels]
    heads = [plain(stem, 10) for stem in stems]
    if len(set(heads)) == len(heads):
        return heads
    return [plain(stem if len(stem) <= 10 else f"{stem[:3]}…{stem[-6:]}") for stem in stems]
