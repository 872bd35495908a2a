"""Running profit, against what the closing prices predict."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from services.figures.style import BLUE, GREY, ORANGE, add_legend, describe_rows, draw, lay_out
from services.records.results import RecordStudy
from services.records.summary import describe_luck, describe_return


@draw.register
def draw_record(study: RecordStudy) -> Figure:
    rows, curve = describe_rows(study.n, "bets", study.source, name_columns=False), study.curve
    if 0 < study.closing_n < study.n:
        rows += f"; {study.closing_n:,} with a closing price"
    figure, [[axes]] = lay_out("A record of bets", rows, 1, 1, panel=(7.0, 3.3), left=0.9)
    axes.axhline(0, color=GREY, linewidth=0.6)
    bets = [0, *curve.bets]
    label = f"Profit: {describe_return(study.roi)}"
    axes.plot(bets, [0, *curve.profit], color=BLUE, linewidth=1.2, label=label)
    if curve.expected and study.closing_value:
        label = f"At the closing prices: {describe_return(study.closing_value)}"
        expected = np.array([0, *curve.expected])
        if study.closing_n < study.n:
            # A level line where there are no closing prices would read as no edge.
            moves = np.diff(expected) != 0
            expected[~(np.append(moves, False) | np.append(False, moves))] = np.nan
        axes.plot(bets, expected, color=ORANGE, linestyle="--", label=label)
    axes.set_title(describe_luck(study.luck_p_value))
    axes.set(xlabel="Bets settled", ylabel="Running profit", xlim=(0, max(*bets, 1)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    add_legend(figure)
    return figure
