"""The columns that tables of bets and of quotes share."""

from collections.abc import Sequence

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.errors import BooksumError, quote
from services.names import Names, gather_names
from services.odds import Prices
from services.records.record import NO_RESULT
from services.settlement import BetResult
from services.tables.cells.dates import read_days
from services.tables.cells.labels import MISSING, is_among, read_labels
from services.tables.reading.table import Table
from services.tables.text import as_label, distinct

# Labels that could mean two things are not here: "P" is push, pending or placed, "0.5" is a tie or
# half a win, and "draw" loses in one market and is refunded in another.
_LABELS = {
    BetResult.WON: "won,win,w,winner,1,true,yes,y",
    BetResult.HALF_WON: "half won,half win,won half,win half,halfwon,halfwin,hw,1/2 won,1/2 win",
    BetResult.PUSH: "push,pushed",
    BetResult.HALF_LOST: "half lost,half loss,half lose,lost half,lose half,loss half,halflost,"
    "halfloss,hl,1/2 lost,1/2 loss",
    BetResult.LOST: "lost,loss,lose,l,loser,0,false,no,n",
    None: "void,voided,v,open,pending,unsettled,cancelled,canceled,refund,refunded,postponed,"
    "abandoned,no action,nr,non runner,removed",
}
_MEANINGS = {
    label: NO_RESULT if result is None else list(BetResult).index(result)
    for result, labels in _LABELS.items()
    for label in labels.split(",")
}
_UNKNOWN = -2


def find_column(table: Table, given: str, field: str) -> str:
    """The column that was named, or else the one named after the field, if there is one."""
    if given:
        table.require([given])
        return given
    for name in (field, field.replace("_", " ")):
        if any(name in sheet.positions for sheet in table.sheets):
            table.require([name], "Another of the files has it.")
            return name
    return ""


def read_names(table: Table, column: str) -> Names:
    """All blank if there is no such column."""
    if not column:
        return gather_names([""], np.zeros(table.size, np.intp))
    return gather_names(*distinct(read_labels(table, column)))


def read_given_days(table: Table, column: str, needed: Mask) -> Floats:
    """NaN for a blank. Anything else in the `needed` rows must be a date."""
    return read_days(table, column, needed & ~is_among(table, column, MISSING))


def read_bet_results(table: Table, column: str, needed: Mask, void: Sequence[str] = ()) -> Ints:
    """Indexes in `BetResult`, or `NO_RESULT`."""
    texts, codes = distinct(table.cells(column))
    blanks = {*MISSING, *map(as_label, void)}
    labels = list(map(as_label, texts))
    meanings = [NO_RESULT if label in blanks else _interpret(label) for label in labels]
    results = np.array(meanings)[codes]
    problem = (
        "which does not say how a bet ended. Write won, half won, push, half lost or lost; or "
        "void or open."
    )
    table.refuse((results == _UNKNOWN) & needed, column, "unknown_label", problem)
    zero = np.array([label == "0" and label not in blanks for label in labels])[codes]
    if (needed & ~zero & (results == _MEANINGS["lost"])).any():
        problem = "which may be a push, since other rows spell a loss out. Write lost or push."
        table.refuse(zero & needed, column, "ambiguous_label", problem)
    return results


def take_or_blank(prices: Prices, cells: Ints) -> Prices:
    """The prices in those cells, and a blank for the cell -1."""
    return prices._replace(numbers=np.append(prices.numbers, np.nan)).take(cells)


def on_line(table: Table, row: int, error: BooksumError) -> BooksumError:
    at = table.locate(row)
    return type(error)(error.reason, error.words(f"{quote(at.file)}, line {at.line}"), "files")


def _interpret(label: str) -> int:
    # The key of "½" has a fraction slash. A sign in front is no mere punctuation.
    spaced = label[:1] + label[1:].replace("_", " ").replace("-", " ").replace("⁄", "/")
    return _MEANINGS.get(spaced, _UNKNOWN)
