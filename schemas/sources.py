"""Requests to compare several sources of forecasts, and to blend them."""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import AfterValidator, model_validator

from schemas.base import Flag, Many, Number, Price, Schema, Some, about, example, option
from schemas.calibration import Winner
from schemas.examples import MARKETS
from schemas.files import (
    DayOrMonth,
    RowsPerMarket,
    UploadForm,
    VoidValues,
    name_option,
    names_option,
)
from schemas.options import Alpha, Beta, Format, GrossMargin, MarginMethod, MaxBooksum, MinBooksum
from schemas.responses import publish, wire_type
from services.odds import PriceRows, gather_rows
from services.sources.comparison import ComparisonPlan
from services.sources.forecaster import Forecaster
from services.sources.results import BlendedMarkets, Recipe, SourceComparison
from services.tables.options import FootballMarket

publish(SourceComparison, "SourcesResponse")
publish(BlendedMarkets, "BlendResponse")

if TYPE_CHECKING:
    OddsOrGaps = PriceRows
    ProbabilitiesOrGaps = PriceRows
    SavedRecipe = Recipe
else:
    _gather = AfterValidator(lambda rows: gather_rows([row or () for row in rows]))
    OddsOrGaps = Annotated[Some[Many[Price] | None], _gather]
    ProbabilitiesOrGaps = Annotated[Some[Many[Number] | None], _gather]
    SavedRecipe = wire_type(Recipe)


class SourcePrices(Schema):
    """A bookmaker's odds or a model's probabilities, for every market of the request."""

    name: str = about("Any name, once in the request.", min_length=1, max_length=200)
    odds: OddsOrGaps | None = option(None, "The prices of each market; null if it has none.")
    probabilities: ProbabilitiesOrGaps | None = option(
        None, "In place of `odds`. Each market's sum to 1, within 2%. 0 is a non-runner."
    )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.odds is None) == (self.probabilities is None):
            raise ValueError("it needs either odds or probabilities")
        return self

    def forecaster(self, index: int) -> Forecaster:
        kind = "odds" if self.odds else "probabilities"
        prices, lengths = getattr(self, kind)
        return Forecaster(self.name, prices, lengths, kind == "odds", ("sources", index, kind))


class SourcesBody(Schema):
    sources: Some[SourcePrices] = about("Each has the same markets, and outcomes, in one order.")

    def forecasters(self) -> list[Forecaster]:
        return [source.forecaster(index) for index, source in enumerate(self.sources)]


class ComparisonOptions(Schema):
    format: Format
    min_booksum: MinBooksum
    max_booksum: MaxBooksum
    method: MarginMethod
    gross_margin: GrossMargin
    beta: Beta
    alpha: Alpha
    holdout: Number = option(
        0.3, "The share of the markets, the latest, on which a blend is tried out.", ge=0, le=0.9
    )
    intercepts: Flag = option(
        True,
        "Allow for a bias towards one side, if every market has the same two to four outcomes. "
        "Set it to false if their order means nothing.",
    )

    def plan(self) -> ComparisonPlan:
        return ComparisonPlan(self.method, self.terms(), self.holdout, self.alpha, self.intercepts)


_ROUGH = [[round(0.15 + 0.55 / (1.05 * o), 2) for o in odds] for odds in MARKETS["odds"]]  # type: ignore[attr-defined]


class SourcesRequest(ComparisonOptions, SourcesBody):
    """Several sources for the same markets, in date order. The example is simulated."""

    model_config = example(
        {
            "sources": [
                {"name": "book", "odds": MARKETS["odds"]},
                {"name": "mine", "probabilities": _ROUGH},
            ],
            "results": MARKETS["results"],
        }
    )
    results: Many[Winner] = about("The index of the outcome that happened; null if void.")


class BlendRequest(SourcesBody):
    """New markets from the sources of a recipe."""

    model_config = example(
        {
            "sources": [
                {"name": "book", "odds": [[2.1, 3.4, 3.6]]},
                {"name": "mine", "probabilities": [[0.5, 0.27, 0.23]]},
            ],
            "recipe": {"method": "shin", "exponents": {"book": 0.8, "mine": 0.25}},
        }
    )
    recipe: SavedRecipe = about("As `/calibrate/sources` returned it.")
    format: Format
    min_booksum: MinBooksum
    max_booksum: MaxBooksum


class SourcesForm(ComparisonOptions, UploadForm):
    """Tables with several sources' prices for the same markets."""

    model_config = example({"files": ["@examples/season.csv"]})
    sources: Many[str] = names_option(
        "A bookmaker's prefix; or `name=column,column`; or with a row for each selection, a "
        "column; or a value of `source_column`. By default, all the values of that column, or "
        "every bookmaker that prices 90% of the rows."
    )
    probability_sources: Many[str] = names_option("Those of the sources that give probabilities.")
    market: FootballMarket = option(
        FootballMarket.RESULT, "In a football file, the market. `totals` is over and under 2.5."
    )
    market_column: Many[str] = names_option(
        "With a row for each selection, the columns that name its market."
    )
    rows_per_market: RowsPerMarket
    won_column: str = name_option("With a row for each selection, the column that says if it won.")
    source_column: str = name_option("If each source has its own rows, the row's source.")
    outcome_column: str = name_option("With a row for each source and selection, its selection.")
    odds_column: str = name_option("With `outcome_column`, the selection's price.")
    odds_columns: Many[str] = names_option("With `source_column`, each outcome's price.")
    probability_column: str = name_option(
        "With `source_column`, the probability of the selection, or of the first of two outcomes."
    )
    event_column: Many[str] = names_option(
        "The columns that name an event. Of its rows from one source, only the last counts."
    )
    result_column: str = name_option("With a row for each market, what happened.")
    result_values: Many[str] = names_option("The label of each outcome, in the order of the odds.")
    score_columns: Many[str] = names_option("The result from scores, as in `/calibrate/file`.")
    void_values: VoidValues
    date_column: str = name_option("Says which markets are the latest. By default `Date`, if any.")
    date_order: DayOrMonth
