"""What all figures share. A module of this package gives a result its figure like so:

@draw.register
def draw_study(study: Study) -> Figure:
    figure, [[left, right]] = lay_out("What it shows", describe_rows(...), rows=1, columns=2)
"""

from functools import singledispatch
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from services.dropping import Source
from services.errors import InvalidRequestError

BLUE, ORANGE, INK, GREY = "#0b6aa8", "#c8551b", "#1b1f24", "#7a828c"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
SERIES = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    # A fixed place spares a search for one.
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "xtick.major.size": 3,
    "xtick.major.width": 0.6,
    "ytick.major.size": 3,
    "ytick.major.width": 0.6,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "svg.hashsalt": "booksum",
    "svg.fonttype": "none",
    # Names come from users, and "$" in one is a dollar sign.
    "text.parse_math": False,
}
# Inches. Fixed margins spare the layout engine a second drawing.
_RIGHT, _HEADING, _ABOVE, _BELOW, _LEGEND = 0.25, 0.6, 0.38, 0.56, 0.32


@singledispatch
def draw(result: object) -> Figure:
    raise InvalidRequestError("not_drawable", "There is no figure of this kind of result.")


def lay_out(
    title: str,
    subtitle: str,
    rows: int,
    columns: int,
    panel: tuple[float, float] = (3.3, 3.3),
    left: float = 0.72,
    gap: float = 0.6,
) -> tuple[Figure, list[list[Axes]]]:
    """A grid of panels under a heading, with room for a legend. Sizes are in inches."""
    across, down = panel[0] + gap, _ABOVE + panel[1] + _BELOW
    width, height = left + columns * across - gap + _RIGHT, _HEADING + rows * down + _LEGEND
    figure = Figure(figsize=(width, height), dpi=200)
    x = 0.15 / width
    figure.text(x, 1 - 0.3 / height, plain(title, int(9.5 * width)), size=12, weight="bold")
    figure.text(x, 1 - 0.52 / height, plain(subtitle, int(14 * width)), color="#4a525c")

    def add_panel(row: int, column: int) -> Axes:
        corner = (left + column * across) / width, (_LEGEND + _BELOW + row * down) / height
        return figure.add_axes((*corner, panel[0] / width, panel[1] / height))

    return figure, [[add_panel(r, c) for c in range(columns)] for r in reversed(range(rows))]


def add_legend(figure: Figure, columns: int = 5) -> None:
    """One entry for each label in any panel, along the foot."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="lower center", ncols=columns)


def add_note(axes: Axes, *lines: str) -> None:
    """In the panel's top left corner."""
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 2, "alpha": 0.85}
    text = "\n".join(lines)
    axes.text(0.04, 0.97, text, va="top", linespacing=1.4, bbox=backing, transform=axes.transAxes)


def plain(text: str, length: int = 24) -> str:
    r"""A user's text on one line, cut to fit, without the characters that XML forbids.

    >>> plain("a\x00b\nlong name", 8)
    'a b lon…'
    """
    text = text if len(text) <= length else text[: length - 1] + "…"
    return "".join(c if c.isprintable() else " " for c in text)


def describe_rows(count: int, what: str, source: Source | None, name_columns: bool = True) -> str:
    """How many rows a figure rests on and, for an upload, their files and columns."""
    words = f"{count:,} {what}"
    if source and source.files:
        first, last = (plain(source.files[i].name, 30) for i in (0, -1))
        if len(source.files) > 1:
            words += f" in {len(source.files)} files, {first} to {last}"
        else:
            words += f" in {first}"
        if name_columns and 0 < len(source.odds_columns) <= 4:
            words += f"; from {', '.join(source.odds_columns)}"
    return words


def level(alpha: float) -> str:
    return f"{100 * (1 - alpha):.12g}%"
