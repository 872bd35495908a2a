"""Calibration of the odds or forecasts in a table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from services.arrays import Ints
from services.calibration.design import Plan, Question
from services.calibration.forecasts import calibrate_forecasts
from services.calibration.odds import calibrate_odds
from services.calibration.results import Calibration
from services.dropping import DropReason, Ledger, Source
from services.errors import InvalidRequestError
from services.job import check_limit
from services.notices import Notice
from services.odds import Blanks, read_markets
from services.tables.cells.numbers import read_numbers
from services.tables.layouts.covariates import read_covariates, read_factor, refuse_leaks
from services.tables.layouts.events import count_events
from services.tables.layouts.football import Fixtures
from services.tables.layouts.markets import check_sizes, read_market_rows, row_by_row
from services.tables.layouts.outcomes import read_results, read_scores, read_yes_or_no
from services.tables.layouts.published import recognise, usual_columns
from services.tables.options import Columns
from services.tables.reading.sheet import having
from services.tables.reading.table import Table
from services.tables.results import LayoutName
from services.tables.uploads import Files

_ADVICE = (
    "With a row for each market, set odds_columns and result_column. With a row for each "
    "selection, set market_column, odds_column and won_column. For forecasts, set "
    "probability_column and result_column."
)


class _Study(NamedTuple):
    """All that is needed of a table, so that its cells are freed before the fits begin."""

    run: Callable[[], Calibration]
    source: Source
    warnings: list[Notice]


def calibrate_table(files: Files, columns: Columns, question: Question, plan: Plan) -> Calibration:
    """`plan` gets its covariates, factors and groups from the table."""
    if columns.probability_column:
        study = _read_forecasts(files, columns, plan)
    else:
        study = _read_odds(files, columns, question, plan)
    report = study.run()
    return replace(report, source=study.source, warnings=study.warnings + report.warnings)


def _read_odds(files: Files, columns: Columns, question: Question, plan: Plan) -> _Study:
    found = read_market_rows(files, columns, _ADVICE, usual_columns(columns))
    markets, table = found.markets, found.markets.table
    check_sizes(markets)
    refuse_leaks(table, found.layout, columns)
    results = read_results(found, columns)
    blanks = Blanks.MISSING if markets.rows is None else Blanks.NON_RUNNERS
    odds = read_markets(found.prices, markets.lengths, files.format, blanks=blanks)
    events = count_events(markets, columns.event_column, results.winners, odds.decimal_odds)
    ledger, rows = events.ledger, markets.first_rows
    ledger.drop(results.void, DropReason.VOID)
    ledger.drop(np.isnan(results.winners), DropReason.NO_SINGLE_WINNER)
    if not results.ordered:
        if question.outcome:
            problem = (
                "has no effect on this table, which is tested by its favourites. Leave it out."
            )
            raise InvalidRequestError("no_effect", problem, "outcome")
        question = replace(question, outcome=None, ordered=markets.rows is None)
    if markets.rows is not None:
        rows = markets.rows[odds.find_favourites()[0]]
    football = found.layout is LayoutName.FOOTBALL
    fixtures = Fixtures(table, events, columns) if football else None
    plan = _with_covariates(plan, table, columns, rows, ledger, fixtures)
    odds = replace(odds, outcomes=results.labels)
    run = partial(calibrate_odds, odds, results.winners, question, plan, ledger)
    return _Study(run, table.source(found.odds_columns, results.column), table.warnings)


def _read_forecasts(files: Files, columns: Columns, plan: Plan) -> _Study:
    unused = "bookmaker market odds_columns odds_column market_column rows_per_market won_column"
    columns.refuse(unused, "in a table of forecasts")
    columns.need("result_column score_columns", "of forecasts")
    column, result = columns.probability_column, columns.result_column or columns.score_columns[0]
    table = Table(files, having([column, result]))
    markets = row_by_row(table, 1)
    refuse_leaks(table, recognise(table), columns)
    if columns.score_columns:
        columns.refuse("result_values", "beside score_columns")
        occurred = 1 - read_scores(table, columns, 2)
    else:
        occurred = read_yes_or_no(table, result, columns, None)
    p = read_numbers(table, column, ~np.isnan(occurred))
    ledger = count_events(markets, columns.event_column, 1 - occurred, p).ledger
    ledger.drop(np.isnan(occurred), DropReason.VOID)
    ledger.drop(np.isnan(p), DropReason.MISSING_PRICE)
    problem = (
        "and a forecast is between 0 and 1, or a percentage with its % sign, and not certain of "
        "what did not happen."
    )
    wrong = ledger.kept & ~((p > 0) & (p < 1)) & (p != occurred)
    table.refuse(wrong, column, "not_a_forecast", problem)
    plan = _with_covariates(plan, table, columns, markets.first_rows, ledger, None)
    run = partial(calibrate_forecasts, p, occurred, plan, ledger)
    return _Study(run, table.source([column], result), table.warnings)


def _with_covariates(
    plan: Plan,
    table: Table,
    columns: Columns,
    rows: Ints,
    ledger: Ledger,
    fixtures: Fixtures | None,
) -> Plan:
    """`rows` has the row that describes each market: in a table of selections, its favourite's."""
    check_limit("max_covariates", len(columns.covariates) + len(columns.factors), "covariates")
    covariates = read_covariates(table, columns.covariates, rows, ledger.kept, fixtures)
    factors = {name: read_factor(table, name, rows, fixtures) for name in columns.factors}
    group = columns.group_column
    groups = read_factor(table, group, rows, fixtures) if group else None
    return replace(plan, covariates=covariates, factors=factors, groups=groups)
