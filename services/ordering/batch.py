"""Many races, of any sizes. A bad race fails alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from services.arrays import check_rows, lengths_of, slices, starts_of
from services.errors import BooksumError, InvalidRequestError, NoSolutionError
from services.job import check_limit, spend
from services.margins import Method, Terms, remove_margins
from services.margins.method import check_terms
from services.notices import BatchNotice, Notice, WarningCode
from services.odds import PriceRows, read_markets, read_probabilities
from services.ordering.pricing import Ordering, Wanted, check_size, price_together
from services.ordering.race import Race
from services.results import BatchError, batch_errors

Errors = dict[int, BooksumError]


@dataclass(frozen=True)
class Orderings:
    """Many priced races."""

    results: list[Ordering | None]
    """For each race; null if it failed."""
    errors: list[BatchError]
    """The entries that failed, in order."""
    warnings: list[BatchNotice]


def price_races(
    rows: PriceRows | Sequence[Sequence[float]], method: Method, terms: Terms, wanted: Wanted
) -> Orderings:
    """`rows` are odds, or else probabilities. Races of equal size are priced together."""
    name = "odds" if isinstance(rows, PriceRows) else "probabilities"
    lengths = rows.lengths if isinstance(rows, PriceRows) else lengths_of(rows)
    check_rows(lengths, "races", name)
    # Whatever else is asked, each runner has a win, an ability, a rank and a place to return.
    check_limit("max_values", 4 * int(lengths.sum()), "values or more to return")
    spend(calls=50 * len(lengths))
    races, errors = _price(rows, method, terms) if isinstance(rows, PriceRows) else _rescale(rows)
    check_size(list(races.values()), wanted)
    results: list[Ordering | None] = [None] * len(lengths)
    pending = _blocks(races, wanted)
    while pending:
        block = pending.pop()
        try:
            priced = price_together([races[index] for index in block], wanted)
        except (NoSolutionError, InvalidRequestError) as error:
            if len(block) == 1:
                errors[block[0]] = error.with_traceback(None)
            else:
                pending += [[index] for index in block]
            continue
        for index, ordering in zip(block, priced, strict=True):
            results[index] = ordering
    return Orderings(results, batch_errors(errors, name), _gather_warnings(results))


def _price(rows: PriceRows, method: Method, terms: Terms) -> tuple[dict[int, Race], Errors]:
    check_terms([method], terms)
    fair = remove_margins(read_markets(*rows, terms.format), method, terms)
    wins = np.split(fair.probabilities, starts_of(rows.lengths)[1:])
    solved = np.flatnonzero(fair.solved).tolist()
    races = {index: Race(wins[index], [], method, float(fair.booksum[index])) for index in solved}
    for notice in fair.warnings:
        for index in notice.markets.tolist():
            races[index].warnings.append(Notice(notice.code, notice.detail))
    return races, fair.errors


def _rescale(rows: Sequence[Sequence[float]]) -> tuple[dict[int, Race], Errors]:
    races, errors = {}, {}
    for index, row in enumerate(rows):
        try:
            races[index] = Race(*read_probabilities(row, path=()))
        except BooksumError as error:
            errors[index] = error.with_traceback(None)
    return races, errors


def _blocks(races: dict[int, Race], wanted: Wanted) -> list[list[int]]:
    by_size: dict[int, list[int]] = defaultdict(list)
    for index, race in races.items():
        by_size[len(race.starters)].append(index)
    blocks = []
    for group in by_size.values():
        race = races[group[0]]
        size = wanted.together(race.win[race.starters])
        blocks += [group[part] for part in slices(len(group), size)]
    return blocks


def _gather_warnings(results: Sequence[Ordering | None]) -> list[BatchNotice]:
    """Each kind of warning once, in the words of its first race, with all the races it is on."""
    found: dict[WarningCode, tuple[str, list[int]]] = {}
    for index, result in enumerate(results):
        for notice in result.warnings if result else ():
            found.setdefault(notice.code, (notice.detail, []))[1].append(index)
    return [BatchNotice(code, detail, np.array(races)) for code, (detail, races) in found.items()]
