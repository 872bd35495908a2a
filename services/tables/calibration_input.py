"""The three kinds of table that can be calibrated: markets, selections and forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from services.arrays import Floats, Ints, count_by_row, row_numbers, starts_of
from services.dropping import DropReason, Ledger, Source
from services.errors import InvalidRequestError, quote
from services.odds import Blanks, Markets, read_markets
from services.odds.formats import OddsFormat
from services.tables.column import last_rows, named
from services.tables.dataset import YES_OR_NO, Dataset, Files
from services.tables.football import RESULTS, Fixtures
from services.tables.headers import as_key, list_columns
from services.tables.layouts import FOOTBALL, TENNIS, MarketTable, blanks, read_market_table


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The user's description of a table. Empty values were not given."""

    bookmaker: str = ""
    odds_columns: Sequence[str] = ()
    result_column: str = ""
    result_values: Sequence[str] = ()
    market_column: str = ""
    odds_column: str = ""
    won_column: str = ""
    probability_column: str = ""
    event_column: str = ""
    covariates: Sequence[str] = ()
    factors: Sequence[str] = ()

    def single_columns(self) -> list[str]:
        """Every column named, but for `odds_columns`."""
        names = [name for option, name in vars(self).items() if option.endswith("_column")]
        return [*names, *self.covariates, *self.factors]


@dataclass
class Observations:
    """What a table holds, with one entry for each market or forecast."""

    data: Dataset
    source: Source
    ledger: Ledger
    # Odds with the index of the winner, or probabilities with whether the event occurred.
    forecasts: Markets | Floats
    results: Floats
    labels: Sequence[str] = ()
    # Whether only the favourite can be tested, since the order of the outcomes means nothing.
    by_favourite: bool = False
    # In a table of selections, the row of each price.
    rows: Ints | None = None
    fixtures: Fixtures | None = field(default=None, repr=False)


def read_observations(
    files: Files, columns: Columns, odds_format: OddsFormat | None
) -> Observations:
    if columns.probability_column:
        _expect(columns, "forecasts", ["probability_column", "result_column"], ["result_values"])
        return _read_forecasts(files, columns)
    selection = ["market_column", "odds_column", "won_column"]
    if any(getattr(columns, option) for option in selection):
        _expect(columns, "selections", selection, ["result_values"])
        return _read_selections(files, columns, odds_format)
    table = read_market_table(
        files, columns.odds_columns, columns.bookmaker, columns.single_columns()
    )
    table.refuse_leaks("covariates", columns.covariates)
    table.refuse_leaks("factors", columns.factors)
    return _read_markets(table, columns, odds_format)


def _expect(columns: Columns, kind: str, needed: list[str], optional: list[str]) -> None:
    allowed = {*needed, *optional, "event_column", "covariates", "factors"}
    for option, value in vars(columns).items():
        if option in needed and not value:
            raise InvalidRequestError(
                "unreadable", f"A table of {kind} also needs {option}.", option
            )
        if value and option not in allowed:
            raise InvalidRequestError(
                "unreadable", f"{option} has no use in a table of {kind}.", option
            )


def _meanings(labels: Sequence[str], values: Sequence[float]) -> dict[str, float]:
    if not len(labels) == len(set(map(as_key, labels))) == len(values):
        raise InvalidRequestError(
            "unreadable",
            f"result_values is {list_columns(labels)}, and needs {len(values)} different labels, "
            "one for each outcome. Repeat the field for each.",
            "result_values",
        )
    return dict(zip(labels, values, strict=True))


def _happened(data: Dataset, column: str, labels: Sequence[str]) -> Floats:
    advice = "Give result_values twice: the label for yes, and then the label for no."
    return data.decode(column, _meanings(labels, [1, 0]) if labels else YES_OR_NO, advice)


def _read_forecasts(files: Files, columns: Columns) -> Observations:
    column = columns.probability_column
    data = Dataset(files, [[column, columns.result_column]])
    data.limit_markets()
    data.load(columns.single_columns())
    ledger = data.ledger(np.arange(data.size), columns.event_column)
    results = _happened(data, columns.result_column, columns.result_values)
    ledger.drop(np.isnan(results), DropReason.VOID)
    p = data.numbers(column, ledger.kept)
    ledger.drop(np.isnan(p), DropReason.MISSING_PRICE)
    for row in np.flatnonzero(ledger.kept & ~((p > 0) & (p < 1)) & (p != results))[:1].tolist():
        raise data.fault(
            row,
            column,
            "and a forecast is strictly between 0 and 1, or a percentage with its % sign.",
        )
    return Observations(data, data.source([column], columns.result_column), ledger, p, results)


def _read_selections(
    files: Files, columns: Columns, odds_format: OddsFormat | None
) -> Observations:
    data = Dataset(files, [[columns.market_column, columns.odds_column, columns.won_column]])
    data.load(columns.single_columns())
    (prices,) = data.prices([columns.odds_column])
    grouping = data.group([columns.market_column], ~blanks(prices))
    rows, lengths = grouping.rows, grouping.lengths
    files.limits.check("max_markets", len(lengths), "markets", "files")
    files.limits.check("max_outcomes", int(lengths.max()), "outcomes in a market", "files")
    ledger = data.ledger(grouping.first_rows, columns.event_column)
    won = _happened(data, columns.won_column, columns.result_values)[rows]
    ledger.drop(count_by_row(np.isnan(won), lengths) == lengths, DropReason.VOID)
    ledger.drop(count_by_row(won == 1, lengths) != 1, DropReason.NO_SINGLE_WINNER)
    winners = np.flatnonzero(won == 1)
    market_of, results = row_numbers(lengths)[winners], np.full(len(lengths), np.nan)
    results[market_of] = winners - starts_of(lengths)[market_of]
    markets = read_markets(
        prices.take(rows).tolist(), lengths, odds_format, blanks=Blanks.NON_RUNNERS
    )
    source = data.source([columns.odds_column], columns.won_column)
    return Observations(data, source, ledger, markets, results, by_favourite=True, rows=rows)


def _read_markets(
    table: MarketTable, columns: Columns, odds_format: OddsFormat | None
) -> Observations:
    data, outcomes = table.data, len(table.odds_columns)
    ledger = data.ledger(np.arange(data.size), "")
    last = last_rows(
        named(data.keys(columns.event_column)) if columns.event_column else table.events()
    )
    ledger.drop(last > np.arange(data.size), DropReason.DUPLICATE)
    winner_first = table.layout is TENNIS and not columns.result_column
    labels: Sequence[str]
    if winner_first:
        _expect_winner_first(table, columns)
        finished = data.keys("Comment", optional=True).where(("completed", "").__contains__)
        result_column, labels = TENNIS.result_column, ()
        results = np.where(finished, 0.0, np.nan)
    else:
        result_column, labels, results = _read_results(table, columns)
    ledger.drop(np.isnan(results), DropReason.VOID)
    ledger.drop(table.incomplete, DropReason.MISSING_PRICE)
    markets = read_markets(
        table.prices, np.full(data.size, outcomes), odds_format, blanks=Blanks.MISSING
    )
    source = data.source(table.odds_columns, result_column)
    fixtures = Fixtures(table, last) if table.layout is FOOTBALL else None
    return Observations(
        data, source, ledger, markets, results, labels, winner_first, fixtures=fixtures
    )


def _expect_winner_first(table: MarketTable, columns: Columns) -> None:
    if columns.result_values:
        raise InvalidRequestError(
            "unreadable", "result_values has no use without result_column.", "result_values"
        )
    keys = list(map(as_key, table.odds_columns))
    if keys != [keys[0][:-1] + side for side in "wl"]:
        raise InvalidRequestError(
            "unreadable",
            "A tennis file lists the winner first, so odds_columns must be the winner's and then "
            "the loser's price from one bookmaker, as in B365W and B365L. "
            "Otherwise give result_column.",
            "odds_columns",
        )


def _read_results(table: MarketTable, columns: Columns) -> tuple[str, Sequence[str], Floats]:
    # The football labels are safe to assume only where the columns are named after them.
    endings = [as_key(column)[-1:].upper() for column in table.odds_columns]
    football = table.layout is FOOTBALL and endings == list(RESULTS)
    column = columns.result_column or (FOOTBALL.result_column if football else "")
    if not column:
        raise InvalidRequestError(
            "unreadable",
            f"{quote(table.data.tables[0].name)} needs result_column and "
            "result_values to go with those odds_columns.",
            "result_column",
        )
    labels = columns.result_values or (list(RESULTS) if football else table.odds_columns)
    advice = "Give result_values: the label of each outcome, in the order of the odds."
    return column, labels, table.data.decode(column, _meanings(labels, range(len(endings))), advice)
