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
from services.sources.results import SourceComparison


@draw.register
def draw_comparison(comparison: SourceComparison) -> Figure:
    """A row for each source, with the best at the top."""
    check_limit("max_sources", len(comparison.sources), "sources", "sources")
    sources = sorted(comparison.sources, key=lambda source: source.log_loss)
    names, blend, lone = [plain(s.name) for s in sources], comparison.blend, len(sources) == 1
    figure, [[left, right]] = lay_out(
        f"Recalibration of {names[0]}"
        if lone
        else "Which source predicts best, and what each adds",
        describe_rows(comparison.n, "markets", comparison.source),
        rows=1,
        columns=2,
        panel=(3.1, 0.26 * max(len(sources), 3) + 0.2),
        left=0.35 + 0.085 * max(map(len, names)),
        gap=1.0,
    )
    for axes in (left, right):
        axes.set(ylim=(len(sources) - 0.4, -0.6), yticks=[])
        axes.locator_params("x", nbins=5)
        axes.spines["left"].set_visible(False)
    left.set_yticks(range(len(sources)), names)
    left.tick_params("y", length=0)
    left.set_title("Log loss")
    left.set_xlabel(f"Less that of {plain(comparison.sources[0].name)}; lower is better")
    differences = [(s.log_loss_difference or 0, s.std_error or 0) for s in sources]
    _draw_intervals(left, differences, 0, comparison.alpha)
    _list_values(left, [f"{source.log_loss:.4f}" for source in sources])
    right.set_title("Exponent" if lone else "Exponent in the blend")
    if blend is None:
        right.set_xticks([])
        add_note(right, "There is no blend: see the warnings.")
    else:
        fitted = {e.name: (e.estimate, e.std_error or 0) for e in blend.exponents}
        exponents = [fitted.get(source.name, (np.nan, 0)) for source in sources]
        _draw_intervals(right, exponents, int(lone), comparison.alpha)
        right.set_xlabel("1 needs no correction" if lone else "0 adds nothing to the others")
        if held := blend.holdout:
            words = (
                f"Last {held.n:,} markets, held out: the fit's log loss less that of "
                f"{plain(held.baseline, 16)} is {held.log_loss_difference:+.4f} "
                f"({format_p(held.p_value)})"
            )
            right.plot([], [], " ", label=words)
    add_legend(figure)
    return figure


def _draw_intervals(axes: Axes, pairs: list[tuple[float, float]], null: int, alpha: float) -> None:
    """Each pair is a value and its standard error."""
    (values, errors), rows = np.array(pairs).T, np.arange(len(pairs))
    reach = critical_value(alpha) * errors
    axes.axvline(null, color=GREY, linewidth=0.8)
    label = f"{level(alpha)} interval"
    axes.hlines(rows, values - reach, values + reach, color=BLUE, linewidth=1.2, label=label)
    axes.plot(values, rows, "o", color=BLUE, markersize=5)


def _list_values(axes: Axes, texts: list[str]) -> None:
    for row, text in enumerate(texts):
        axes.text(1.03, row, text, va="center", transform=axes.get_yaxis_transform())
