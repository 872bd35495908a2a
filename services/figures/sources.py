"""Each source's log loss against the first, and its exponent in their blend."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from services.figures.style import (
    BLUE,
    GREY,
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
from services.sources.results import Blend, SourceComparison


@draw.register
def draw_comparison(comparison: SourceComparison) -> Figure:
    """A row for each source, with the best at the top."""
    check_limit("max_sources", len(comparison.sources), "sources", "sources")
    rows = describe_rows(comparison.n, "markets", comparison.source)
    if comparison.recipe and (outcomes := comparison.recipe.outcomes):
        rows = f"{' / '.join(outcomes)}: {rows}"
    blend = comparison.blend
    lone = len(comparison.sources) == 1
    if blend and lone:
        figure = _draw_recalibration(blend, rows, comparison.alpha)
    else:
        figure = _draw_ranking(comparison, rows)
    if blend and (held := blend.holdout):
        words = (
            f"Log loss of the fit, {held.n:,} held out, against {plain(held.baseline, 16)} alone: "
            f"{held.log_loss_difference:+.4f} ({format_p(held.p_value)})"
        )
        figure.axes[-1].plot([], [], " ", label=words)
    add_legend(figure)
    return figure


def _draw_ranking(comparison: SourceComparison, subtitle: str) -> Figure:
    sources, alpha = sorted(comparison.sources, key=lambda s: s.log_loss), comparison.alpha
    title, names = "Which source predicts best, and what each adds", [s.name for s in sources]
    figure, (left, right) = _lay_out_rows(title, subtitle, names, 2, 3.1)
    first = plain(comparison.sources[0].name)
    left.set(title="Log loss", xlabel=f"Difference from {first}; lower is better")
    _draw_intervals(left, [(s.log_loss_difference or 0, s.std_error or 0) for s in sources], alpha)
    for row, source in enumerate(sources):
        beside = left.get_yaxis_transform()
        left.text(1.03, row, f"{source.log_loss:.4f}", va="center", transform=beside)
    right.set_title("Exponent in the blend")
    if comparison.blend:
        fitted = {e.name: (e.estimate, e.std_error or 0) for e in comparison.blend.exponents}
        _draw_intervals(right, [fitted.get(name, (np.nan, 0)) for name in names], alpha)
        right.set_xlabel("At 0, a source adds nothing to the others")
    else:
        right.set_xticks([])
        add_note(right, "There is no blend: see the warnings.")
    return figure


def _draw_recalibration(blend: Blend, subtitle: str, alpha: float) -> Figure:
    exponent = blend.exponents[0]
    names = ["exponent − 1", *(f"intercept of {e.name}" for e in blend.intercepts)]
    pairs = [(exponent.estimate - 1, exponent.std_error or 0)]
    pairs += [(e.estimate, e.std_error or 0) for e in blend.intercepts]
    figure, (axes,) = _lay_out_rows(f"Recalibration of {exponent.name}", subtitle, names, 1, 6.2)
    _draw_intervals(axes, pairs, alpha)
    axes.set(title="Corrections", xlabel="At 0, none is needed")
    return figure


def _lay_out_rows(
    title: str, subtitle: str, names: list[str], columns: int, width: float
) -> tuple[Figure, list[Axes]]:
    """Panels side by side, with a row for each name."""
    names, panel = list(map(plain, names)), (width, 0.26 * max(len(names), 3) + 0.2)
    left = 0.35 + 0.085 * max(map(len, names))
    figure, [panels] = lay_out(title, subtitle, 1, columns, panel, left, gap=1.0)
    for axes in panels:
        axes.set(ylim=(len(names) - 0.4, -0.6), yticks=[])
        axes.locator_params("x", nbins=5)
        axes.spines["left"].set_visible(False)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].tick_params("y", length=0)
    return figure, panels


def _draw_intervals(axes: Axes, pairs: list[tuple[float, float]], alpha: float) -> None:
    """Each pair is a value and its standard error."""
    (values, errors), rows = np.array(pairs).T, np.arange(len(pairs))
    reach = critical_value(alpha) * errors
    axes.axvline(0, color=GREY, linewidth=0.8)
    label = f"{level(alpha)} interval"
    axes.hlines(rows, values - reach, values + reach, color=BLUE, linewidth=1.2, label=label)
    axes.plot(values, rows, "o", color=BLUE, markersize=5)
