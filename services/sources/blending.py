"""New markets, priced by a saved recipe. A market that it does not suit fails alone."""

from collections.abc import Sequence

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
from services.job import spend
from services.margins import Terms, remove_margins
from services.margins.method import check_terms
from services.notices import BatchNotice
from services.pooling import pool
from services.results import BatchError, as_rows
from services.sources.forecaster import (
    Forecaster,
    as_name,
    check_names,
    find_unshared,
    measure_markets,
    rescale,
)
from services.sources.results import BlendedMarkets, Recipe

_NO_ENTRY = IncompleteMarketError("missing_price", "The market has no prices.")


def blend_markets(
    forecasters: Sequence[Forecaster], recipe: Recipe, terms: Terms
) -> BlendedMarkets:
    """The recipe has the terms that change a probability; `terms` say how to read the prices."""
    terms = terms._replace(gross_margin=recipe.gross_margin, beta=recipe.beta)
    _check_recipe(recipe, terms)
    lengths = measure_markets(forecasters)
    forecasters = _match_names(forecasters, recipe)
    errors = _find_misfits(forecasters, recipe, lengths)
    table, warnings = np.empty((len(forecasters), lengths.sum())), []
    for index, source in enumerate(forecasters):
        markets = source.read(terms.format)
        fair = (
            remove_margins(markets, recipe.method, terms) if source.gives_odds else rescale(markets)
        )
        spend(calls=5 * len(fair.errors))
        for row in fair.errors.keys() - errors.keys():
            errors[row] = _place(
                source, row, fair.errors[row] if source.lengths[row] else _NO_ENTRY
            )
        table[index] = source.spread(fair.probabilities, lengths)
        warnings += [
            BatchNotice(notice.code, f"{quote(source.name)}: {notice.detail}", notice.markets)
            for notice in fair.warnings
        ]
    for row, (source, error) in find_unshared(forecasters, table, lengths).items():
        errors[row] = errors.get(row) or _place(source, row, error)
    sound = np.ones(len(lengths), bool)
    sound[list(errors)] = False
    cells, blended = np.repeat(sound, lengths), np.zeros(lengths.sum())
    if sound.any():
        blended[cells] = apply_recipe(recipe, table.compress(cells, axis=1), lengths[sound])
    for row, error in _find_outliers(forecasters, recipe, blended, table, lengths, sound).items():
        errors[row], sound[row] = error, False
    spend(calls=10 * len(errors))
    failures = [
        BatchError(row, e.code, e.detail, e.pointer, e.reason, e.shown_value)
        for row, e in sorted(errors.items())
    ]
    return BlendedMarkets(as_rows(blended, lengths, sound), failures, warnings)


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
    given = {as_name(source.name): source for source in forecasters}
    wanted, names = list(map(as_name, recipe.exponents)), ", ".join(map(quote, recipe.exponents))
    for index, source in enumerate(forecasters):
        if as_name(source.name) not in wanted:
            problem = f"which is not in the recipe. Its sources are {names}."
            path = "sources", index, "name"
            raise InvalidRequestError("unknown_source", problem, *path, value=source.name)
    for name in recipe.exponents:
        if as_name(name) not in given:
            problem = f"lacks {quote(name)}, which the recipe needs. Or fit a recipe without it."
            raise InvalidRequestError("required", problem, "sources")
    return [given[name] for name in wanted]


def _find_misfits(
    forecasters: Sequence[Forecaster], recipe: Recipe, lengths: Ints
) -> dict[int, BooksumError]:
    size, source = len(recipe.intercepts or recipe.outcomes), forecasters[0]
    rows = np.flatnonzero((source.lengths > 0) & (lengths != size)).tolist() if size else []
    problem = f"outcomes, and the recipe was fitted to markets of {size}."
    return {
        row: InvalidRequestError("wrong_length", f"has {lengths[row]} {problem}", *source.path, row)
        for row in rows
    }


def _find_outliers(
    forecasters: Sequence[Forecaster],
    recipe: Recipe,
    blended: Floats,
    table: Floats,
    lengths: Ints,
    sound: Mask,
) -> dict[int, BooksumError]:
    """Far outside what was fitted, a blend is a guess; and the usual cause is a mistake."""
    bound, starts = 1.0 if recipe.max_gap is None else recipe.max_gap, starts_of(lengths)
    near = count_by_row(measure_gaps(blended, table) <= bound, lengths) == lengths
    errors = {}
    for row in np.flatnonzero(sound & ~near).tolist():
        spend(calls=20)
        cells = slice(starts[row], starts[row] + lengths[row])
        gaps = abs(table[:, cells] - blended[cells]).max(axis=1)
        problem = (
            f"The blend is {gaps.max():.3g} from its probability, over the recipe's max_gap "
            f"({bound:.3g}). Look for swapped outcomes or a stale price."
        )
        if np.isnan(gaps).any():
            problem = "The recipe's exponents are too large to compute with."
        errors[row] = _place(forecasters[gaps.argmax()], row, NoSolutionError("outlier", problem))
    return errors


def _place(source: Forecaster, row: int, error: BooksumError) -> BooksumError:
    placed = error.in_list(*source.path, row)
    return source.blame(placed, *placed.path) if placed.is_sentence else placed
