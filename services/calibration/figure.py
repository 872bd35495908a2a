"""Koning and Zijm's Figure 1: each method's linear and spline fit against the 45° line."""

import io

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

from services.calibration.results import Calibration, Fit, Report
from services.calibration.verdict import format_p

_FIT, _BINS, _GUIDE = "#0b6aa8", "#1b1f24", "#7a828c"
# Inches. Fixed margins make every panel square, and spare the layout engine a second drawing.
_PANEL, _LEFT, _GAP, _RIGHT, _ABOVE, _BELOW, _LEGEND = 3.3, 0.68, 0.5, 0.2, 0.38, 0.56, 0.36


def draw_figure(calibration: Calibration, image_format: str) -> bytes:
    """One row for each report, as "svg" or "png"."""
    reports, alpha = calibration.reports, calibration.alpha
    width, row_height = _LEFT + 2 * _PANEL + _GAP + _RIGHT, _ABOVE + _PANEL + _BELOW
    height = len(reports) * row_height + _LEGEND
    with rc_context({"font.size": 9, "svg.hashsalt": "booksum", "axes.linewidth": 0.6}):
        figure = Figure(figsize=(width, height), dpi=200)
        for row, report in enumerate(reports):
            bottom = height - row * row_height - _ABOVE - _PANEL
            left, right = (
                figure.add_axes((x / width, bottom / height, _PANEL / width, _PANEL / height))
                for x in (_LEFT, _LEFT + _PANEL + _GAP)
            )
            _draw_panel(left, report, "linear", report.linear)
            left.plot(report.curve.probability, report.curve.linear, color=_FIT, label="Fit")
            left.set_ylabel("Observed frequency")
            _draw_panel(right, report, "spline", report.spline)
            _draw_spline(right, report, alpha)
        entries = {
            label: handle
            for axes in figure.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        entries[f"Bins, {_level(alpha)} interval"] = entries.pop("Bins")
        figure.legend(entries.values(), entries, loc="lower center", ncols=5, frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format=image_format, metadata={"Date": None})
    return image.getvalue()


def _level(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"


def _draw_panel(axes: Axes, report: Report, name: str, fit: Fit | None) -> None:
    axes.plot([0, 1], [0, 1], color=_GUIDE, linewidth=0.8, label="No bias")
    centre, frequency, lower, upper = np.array(
        [
            (b.mean_probability, b.frequency, b.frequency_lower, b.frequency_upper)
            for b in report.bins
        ]
    ).T
    axes.errorbar(
        centre,
        frequency,
        yerr=abs(np.array([lower, upper]) - frequency),
        fmt="o",
        color=_BINS,
        markersize=3,
        elinewidth=0.7,
        zorder=3,
        label="Bins",
    )
    source = report.method or "forecasts"
    axes.set_title(f"{source}: {name} fit", loc="left", fontweight="bold", fontsize=10, y=1.0)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_xlabel("Implied probability" if report.method else "Forecast probability")
    axes.tick_params(width=0.6, length=3)
    notes = ["Not estimable"]
    if fit:
        notes = [f"Test for bias: {format_p(fit.overall.p_value)}", f"n = {fit.n:,}"]
        if fit.nonlinear:
            notes.insert(1, f"Test for curvature: {format_p(fit.nonlinear.p_value)}")
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 2}
    axes.text(0.04, 0.96, "\n".join(notes), va="top", linespacing=1.4, bbox=backing)


def _draw_spline(axes: Axes, report: Report, alpha: float) -> None:
    curve = report.curve
    if report.spline is None or curve.spline is None:
        return
    label = f"{_level(alpha)} band"
    axes.fill_between(
        curve.probability, curve.lower, curve.upper, color=_FIT, alpha=0.2, lw=0, label=label
    )
    axes.plot(curve.probability, curve.spline, color=_FIT)
    knots = expit(-np.array(report.spline.knots or []))
    axes.vlines(knots, 0, 0.79, color=_GUIDE, linestyle=(0, (4, 4)), linewidth=0.6, label="Knots")
