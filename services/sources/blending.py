"""New markets, priced by a saved recipe. A market that it does not suit fails alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from services.arrays import Floats, Ints, Mask, count_by_row, starts_of
from services.errors import (
    BooksumError,
    IncompleteMarketError,
    InvalidRequestError,
    NoSolutionError,
    check_length,
    quote,
)
from services.job import check_limit, spend
from services.margins import Terms, remove_margins
from services.margins.method import check_terms
from services.names import name_key
from services.notices import BatchNotice
from services.pooling import pool
from services.results import BatchError, as_rows
from services.sources.forecaster import (
    Forecaster,
    check_names,
    find_unshared,
    measure_markets,
    rescale,
)
from services.sources.results import BlendedMarkets, Recipe

_NO_ENTRY = IncompleteMarketError("missing_price", "The market has no prices.")
# An error quotes a name, and takes about as much memory as this many prices.
_VALUES_IN_AN_ERROR = 50


class _Failures(dict[int, BatchError]):
    """By market, the first error that was found in it."""

    def add(self, source: Forecaster, row: int, error: BooksumError) -> None:
        if row in self:
            return
        spend(calls=20)
        e = error.in_list(*source.path, row)
        if e.is_sentence:
            e = source.blame(e, *e.path)
        what = f"values in its errors, counting {_VALUES_IN_AN_ERROR} for each"
        check_limit("max_values", _VALUES_IN_AN_ERROR * (len(self) + 1), what, advice=e.detail)
        self[row] = BatchError(row, e.code, e.detail, e.pointer, e.reason, e.shown_value)

    def find_sound(self, markets: int) -> Mask:
        sound = np.ones(markets, bool)
        sound[list(self)] = False
        return sound


def blend_markets(
    forecasters: Sequence[Forecaster], recipe: Recipe, terms: Terms
) -> BlendedMarkets:
    """The recipe has the terms that change a probability; `terms` say how to read the prices."""
    terms = terms._replace(gross_margin=recipe.gross_margin, beta=recipe.beta)
    _check_recipe(recipe, terms)
    lengths, failures = measure_markets(forecasters), _Failures()
    forecasters = _match_names(forecasters, recipe)
    table, warnings = np.empty((len(forecasters), lengths.sum())), []
    for index, source in enumerate(forecasters):
        chances, notices = _price(source, recipe, terms, failures)
        table[index] = source.spread(chances, lengths)
        warnings += notices
    for row, (source, error) in find_unshared(forecasters, table, lengths).items():
        failures.add(source, row, error)
    sound, blended = failures.find_sound(len(lengths)), np.zeros(lengths.sum())
    if sound.any():
        cells = np.repeat(sound, lengths)
        blended[cells] = apply_recipe(recipe, table.compress(cells, axis=1), lengths[sound])
    for index, row, error in _find_outliers(recipe, blended, table, lengths, sound):
        failures.add(forecasters[index], row, error)
    rows = as_rows(blended, lengths, failures.find_sound(len(lengths)))
    return BlendedMarkets(rows, [failures[row] for row in sorted(failures)], warnings)


def _price(
    source: Forecaster, recipe: Recipe, terms: Terms, failures: _Failures
) -> tuple[Floats, list[BatchNotice]]:
    """One source's probabilities and warnings."""
    if size := len(recipe.intercepts or recipe.outcomes):
        for row in np.flatnonzero((source.lengths > 0) & (source.lengths != size)).tolist():
            problem = f"has {source.lengths[row]} outcomes, and the recipe is for {size}."
            failures.add(source, row, InvalidRequestError("wrong_length", problem))
    markets = source.read(terms.format)
    fair = remove_margins(markets, recipe.method, terms) if source.gives_odds else rescale(markets)
    for row, error in fair.errors.items():
        failures.add(source, row, error if source.lengths[row] else _NO_ENTRY)
    name = quote(source.name)
    return fair.probabilities, [replace(n, detail=f"{name}: {n.detail}") for n in fair.warnings]


def apply_recipe(recipe: Recipe, table: Floats, lengths: Ints) -> Floats:
    """`table` has a row of probabilities for each source, in the recipe's order."""
    exponents = np.array(list(recipe.exponents.values()), float)[:, None]
    intercepts = np.tile(recipe.intercepts, len(lengths)) if recipe.intercepts else np.zeros(1)
    # Even with every exponent at 0, a non-runner has no chance.
    intercepts = np.where(table[0] > 0, intercepts, -np.inf)
    return pool(table, exponents, np.arange(table.shape[1]), lengths, intercepts)


def measure_gaps(blended: Floats, table: Floats) -> Floats:
    """For each outcome, how far the blend is from the furthest source."""
    gaps: Floats = np.maximum(table.max(axis=0) - blended, blended - table.min(axis=0))
    return gaps


def _check_recipe(recipe: Recipe, terms: Terms) -> None:
    try:
        check_terms([recipe.method], terms)
        check_names(list(recipe.exponents), "exponents")
        if recipe.intercepts and recipe.outcomes:
            check_length(len(recipe.intercepts), len(recipe.outcomes), "outcomes", "intercepts")
    except BooksumError as error:
        raise error.within("recipe") from None


def _match_names(forecasters: Sequence[Forecaster], recipe: Recipe) -> list[Forecaster]:
    """The sources in the recipe's order. Its exponents only hold when all are there."""
    given = {name_key(source.name): source for source in forecasters}
    wanted, names = list(map(name_key, recipe.exponents)), ", ".join(map(quote, recipe.exponents))
    for index, source in enumerate(forecasters):
        if name_key(source.name) not in wanted:
            problem = f"which is not in the recipe. Its sources are {names}."
            path = "sources", index, "name"
            raise InvalidRequestError("unknown_source", problem, *path, value=source.name)
    for name in recipe.exponents:
        if name_key(name) not in given:
            problem = f"lacks {quote(name)}, which the recipe needs. Or fit a recipe without it."
            raise InvalidRequestError("required", problem, "sources")
    return [given[name] for name in wanted]


def _find_outliers(
    recipe: Recipe, blended: Floats, table: Floats, lengths: Ints, sound: Mask
) -> Iterator[tuple[int, int, BooksumError]]:
    """The source, market and error. Far from what was fitted, a mistake is the usual cause."""
    bound, starts = 1.0 if recipe.max_gap is None else recipe.max_gap, starts_of(lengths)
    near = count_by_row(measure_gaps(blended, table) <= bound, lengths) == lengths
    for row in np.flatnonzero(sound & ~near).tolist():
        cells = slice(starts[row], starts[row] + lengths[row])
        gaps = abs(table[:, cells] - blended[cells]).max(axis=1)
        problem = (
            f"The blend is {gaps.max():.3g} from its probability, over the recipe's max_gap "
            f"({bound:.3g}). Look for swapped outcomes or a stale price."
        )
        if np.isnan(gaps).any():
            problem = "The recipe's exponents are too large to compute with."
        yield int(gaps.argmax()), row, NoSolutionError("outlier", problem)
