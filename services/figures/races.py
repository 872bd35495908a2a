"""A race fit: the bias, how the order models compare, and whether their chances come true."""

from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from services.figures.style import (
    GREY,
    INK,
    SERIES,
    add_legend,
    add_note,
    describe_rows,
    draw,
    lay_out,
    level,
    plain,
)
from services.inference import critical_value, format_p
from services.races.checks import CheckedBet, ModelCheck
from services.races.models import FitName
from services.races.study import RaceStudy

_MOST_GROUPS = 12
_TIGHT_LEGEND: dict[Any, Any] = {
    "legend.columnspacing": 0.9,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.4,
}
_COLOURS = dict(zip(FitName, SERIES, strict=True))


@draw.register
def draw_races(study: RaceStudy) -> Figure:
    """The bias and the models, and then a panel for each bet that was checked."""
    checks: dict[CheckedBet, dict[FitName, ModelCheck]] = {}
    for fit in study.models:
        for check in fit.checks or ():
            checks.setdefault(check.bet, {})[fit.name] = check
    rows = describe_rows(study.races, "races", study.source)
    rows += f"; the last {study.holdout_races:,} held out" if study.holdout_races else ""
    figure, (above, *below) = lay_out(
        "The favourite-longshot bias, and the order models",
        rows,
        rows=2 if checks else 1,
        columns=max(len(checks), 2),
        panel=(3.2, 2.8),
    )
    if len(above) > 2:
        above.pop().remove()
        _widen(*above)
    _draw_bias(above[0], study)
    _draw_models(above[1], study)
    for panels in below:
        for axes in panels[len(checks) :]:
            axes.remove()
        for axes, (bet, by_model) in zip(panels, checks.items(), strict=False):
            _draw_check(axes, bet, by_model, study)
        panels[0].set_ylabel("Winners, observed ÷ expected")
        with rc_context(_TIGHT_LEGEND):
            add_legend(figure, columns=len(FitName) + 1)
    return figure


def _widen(left: Axes, right: Axes) -> None:
    """Let two panels fill a row of three."""
    first, second = left.get_position(), right.get_position()
    extra = (second.x0 - first.x0) / 2
    left.set_position((first.x0, first.y0, first.width + extra, first.height))
    right.set_position((second.x0 + extra, second.y0, second.width + extra, second.height))


def _label_rows(axes: Axes, labels: list[str]) -> None:
    """Above each row, inside the panel, since names can be long."""
    axes.set(ylim=(max(len(labels), 4) - 0.5, -0.8), yticks=[])
    axes.spines["left"].set_visible(False)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    size, place = 9 if len(labels) < 9 else 7, axes.get_yaxis_transform()
    for row, label in enumerate(labels):
        axes.text(0.01, row - 0.2, label, size=size, va="bottom", bbox=backing, transform=place)


def _draw_bias(axes: Axes, study: RaceStudy) -> None:
    groups = sorted(study.bias_by_group or (), key=lambda group: -group.races)
    shown = [(plain(group.group), group.bias.beta) for group in groups[:_MOST_GROUPS] if group.bias]
    rows = [("All races", study.bias.beta), *shown]
    for row, (_, beta) in enumerate(rows):
        reach = critical_value(study.alpha) * (beta.std_error or 0)
        axes.errorbar(beta.estimate, row, xerr=reach, fmt="o", color=INK, linewidth=1)
    axes.axvline(1, color=GREY, linewidth=0.8)
    _label_rows(axes, [f"{name}: {beta.estimate:.2f}" for name, beta in rows])
    largest = f", in {len(shown)} of {len(groups):,} groups" if len(shown) < len(groups) else ""
    label = f"β, {level(study.alpha)} interval; above 1, longshots are overbet"
    axes.set(title=f"Bias{largest}", xlabel=label)


def _draw_models(axes: Axes, study: RaceStudy) -> None:
    if study.holdout_races:
        held = {fit.name: fit.holdout_log_likelihood for fit in study.models}
        losses = {name: -score for name, score in held.items() if score is not None}
    else:
        losses = {fit.name: fit.aic for fit in study.models}
    names = sorted(losses, key=losses.__getitem__)
    behind = [losses[name] - losses[names[0]] for name in names]
    axes.barh(range(len(names)), behind, height=0.3, color=[_COLOURS[name] for name in names])
    gaps = ["best", *(f"{gap:,.1f}" for gap in behind[1:])]
    _label_rows(axes, [f"{name}: {gap}" for name, gap in zip(names, gaps, strict=False)])
    measure = "Held-out log-likelihood below" if study.holdout_races else "AIC above"
    axes.set(title=f"Order models, to position {study.depth}", xlabel=f"{measure} the best")
    axes.set_xlim(0, 1.05 * max([*behind, 1]))


def _draw_check(
    axes: Axes, bet: CheckedBet, by_model: dict[FitName, ModelCheck], study: RaceStudy
) -> None:
    for name, check in by_model.items():
        selections, expected, observed, error = np.array(
            [(b.selections, b.expected, b.observed, b.std_error) for b in check.bands], float
        ).T
        chance, ratio, colour = expected / selections, observed / expected, _COLOURS[name]
        label = name.removeprefix("extended_henery_")
        axes.plot(chance, ratio, "o-", color=colour, linewidth=1, label=label)
        if name is study.best:
            reach = critical_value(study.alpha) * error / expected
            label = f"{level(study.alpha)} interval"
            axes.fill_between(
                chance, ratio - reach, ratio + reach, color=colour, alpha=0.18, lw=0, label=label
            )
            add_note(axes, f"{name}: {format_p(check.test.p_value)}")
    axes.axhline(1, color=GREY, linewidth=0.8)
    title = f"In the first {study.depth}" if bet is CheckedBet.PLACE else bet.capitalize()
    axes.set(title=title, xscale="log", xlabel="The model's probability")
    axes.margins(y=0.15)
    low, high = axes.get_xlim()
    digits = _choose_digits(high / low)
    ticks = [digit * 10.0**power for power in range(-10, 1) for digit in digits]
    axes.set_xticks([tick for tick in ticks if low <= tick <= high])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda chance, _: f"{100 * chance:g}%"))
    axes.xaxis.set_minor_locator(NullLocator())


def _choose_digits(span: float) -> list[int]:
    """The first digits of a log axis's ticks: the more it spans, the fewer."""
    if span > 300:
        return [1]
    return [1, 3] if span > 50 else [1, 2, 5]
