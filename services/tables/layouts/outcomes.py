"""Which outcome of each market happened."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Mask, count_by_row
from services.errors import InvalidRequestError
from services.tables.cells.labels import MISSING, YES_OR_NO, decode, is_among
from services.tables.cells.numbers import is_priced, read_numbers
from services.tables.layouts.markets import MarketRows, PricedRows
from services.tables.layouts.published import read_goals
from services.tables.options import Columns, FootballMarket
from services.tables.reading.table import Table
from services.tables.results import LayoutName
from services.tables.text import as_key, as_label, list_names

FOOTBALL_RESULTS = ("H", "D", "A")
_HALF = ("0.5", ".5", "1/2", "½")
_FEWEST_LEADS = 30


class Results(NamedTuple):
    # For each market, the index of the outcome that happened. NaN if void, or not just one did.
    winners: Floats
    void: Mask
    column: str
    labels: Sequence[str] = ()
    # Whether the order of the outcomes was known beforehand, and so means something.
    ordered: bool = True


def read_results(found: PricedRows, columns: Columns) -> Results:
    if columns.score_columns:
        columns.refuse("result_column won_column result_values", "beside score_columns")
    if found.markets.rows is not None:
        columns.refuse("result_column", "with a row for each selection, where won_column says it")
        columns.need("won_column score_columns", "with a row for each selection")
        return _read_selections(found, columns)
    columns.refuse("won_column", "without odds_column and market_column")
    table, names = found.markets.table, found.odds_columns
    keys = list(map(as_key, names))
    # A tennis file lists the winner first.
    winner_first = found.layout is LayoutName.TENNIS and keys == [keys[0][:-1] + s for s in "wl"]
    column, labels = columns.result_column, columns.result_values
    if columns.market is FootballMarket.ASIAN_HANDICAP:
        problem = "whose bets can be half won or pushed, so it has no single result."
        raise InvalidRequestError("no_single_result", problem, "market", value=columns.market)
    if columns.market is FootballMarket.TOTALS:
        columns.refuse("result_column result_values score_columns void_values", "on totals")
        home, away = read_goals(table)
        winners = np.where(np.isnan(home + away), np.nan, home + away < 2.5)
        column, labels = "FTHG", ("over", "under")
    elif columns.score_columns:
        column, winners = columns.score_columns[0], read_scores(table, columns, len(names))
    elif winner_first and not column:
        columns.refuse("result_values void_values", "without result_column")
        completed = is_among(table, "Comment", ["completed", ""], optional=True)
        column, winners = "Winner", np.where(completed, 0.0, np.nan)
    else:
        # The football labels are safe to assume only where the columns are named after them.
        football = found.layout is LayoutName.FOOTBALL and [k[-1:] for k in keys] == list("hda")
        if not football:
            columns.need("result_column score_columns", "with those odds columns")
        column, labels = column or "FTR", labels or (FOOTBALL_RESULTS if football else names)
        advice = "Give result_values, the label of each outcome in order, or void_values."
        meanings = _meanings(labels, range(len(names)), columns.void_values)
        winners = decode(table, column, meanings, advice)
    return Results(winners, np.isnan(winners), column, labels, not winner_first)


def read_yes_or_no(table: Table, column: str, columns: Columns, needed: Mask | None) -> Floats:
    """1 or 0, and NaN for a blank or a void."""
    labels = columns.result_values
    values = [1, 0] if labels else list(YES_OR_NO.values())
    meanings = _meanings(labels or list(YES_OR_NO), values, columns.void_values)
    advice = "Give result_values twice, the label for yes and then for no, or void_values."
    return decode(table, column, meanings, advice, needed)


def read_scores(table: Table, columns: Columns, outcomes: int) -> Floats:
    """With a row for each market, the index of the side that is ahead."""
    names = columns.score_columns
    if outcomes > 3 or len(set(map(as_key, names))) < len(names) or len(names) > 2:
        problem = "takes two columns, or one with the first side's lead, for two or three outcomes."
        raise InvalidRequestError("wrong_length", problem, "score_columns")
    first, *second = (read_score(table, name, columns, np.ones(table.size, bool)) for name in names)
    lead = first - second[0] if second else first
    if not second and (lead > 0).sum() >= _FEWEST_LEADS and not (lead < 0).any():
        problem = "names one column that is never negative, so it is no lead. Name both scores."
        raise InvalidRequestError("not_a_lead", problem, "score_columns")
    level = 1 if outcomes == 3 else np.nan
    return np.select([lead > 0, lead < 0, lead == 0], [0, outcomes - 1, level], np.nan)


def read_score(table: Table, column: str, columns: Columns, needed: Mask) -> Floats:
    void = is_among(table, column, columns.void_values)
    scores = read_numbers(table, column, needed & ~void, "If it means no result, set void_values.")
    return np.where(void, np.nan, scores)


def _meanings(
    labels: Sequence[str], values: Sequence[float], void: Sequence[str]
) -> dict[str, float]:
    keys = set(map(as_label, labels))
    if not len(labels) == len(keys) == len(values):
        problem = f"and needs {len(values)} different labels, one for each outcome."
        detail = f"is {list_names(labels)}, {problem} Repeat the field for each."
        raise InvalidRequestError("wrong_length", detail, "result_values")
    if keys.intersection(map(as_label, void)) and len(labels) < len(YES_OR_NO):
        raise InvalidRequestError("repeated", "has the label of an outcome.", "void_values")
    half = _HALF if keys <= YES_OR_NO.keys() else ()
    return dict(zip(labels, values, strict=True)) | dict.fromkeys([*void, *half], np.nan)


def _read_selections(found: PricedRows, columns: Columns) -> Results:
    """An unpriced selection's cell is only looked at to see whether it won."""
    markets, table = found.markets, found.markets.table
    priced = np.zeros(table.size, bool)
    priced[markets.rows] = is_priced(found.prices)
    column = columns.won_column or columns.score_columns[0]
    if len(columns.score_columns) > 1:
        problem = "takes one column when there is a row for each selection."
        raise InvalidRequestError("wrong_length", problem, "score_columns")
    if columns.won_column:
        values = read_yes_or_no(table, column, columns, priced)
        won, void = markets.arrange([values]) == 1, np.zeros(len(markets.lengths), bool)
    else:
        values = read_score(table, column, columns, priced)
        won, void = _highest(markets, markets.arrange([values]))
    unknown = np.isnan(values)
    blank = is_among(table, column, MISSING.difference(map(as_label, columns.void_values)))
    marked = unknown & priced & ~blank
    void |= markets.any(marked) | ~markets.any(~unknown & (priced | (values == 1)))
    return Results(np.where(void, np.nan, markets.find_single(won)), void, column, ordered=False)


def _highest(markets: MarketRows, scores: Floats) -> tuple[Mask, Mask]:
    """The selections that won, and the markets that are void."""
    starts, lengths = markets.starts, markets.lengths
    won = scores == np.repeat(np.fmax.reduceat(scores, starts), lengths)
    level = count_by_row(won, lengths) == 2
    # The draw has no score of its own.
    middles = starts[level & (lengths == 3)] + 1
    drawn = middles[np.isnan(scores[middles])]
    won[drawn - 1], won[drawn], won[drawn + 1] = False, True, False
    return won, (level & (lengths == 2)) | (count_by_row(~np.isnan(scores), lengths) < 2)
