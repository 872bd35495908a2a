"""Fitting the bias and the order models to race results."""

from enum import StrEnum
from typing import Annotated

from schemas.base import (
    Flag,
    Integer,
    Many,
    MarketPrices,
    Number,
    Schema,
    about,
    either,
    example,
    integer_or_null,
    option,
    whole_number,
)
from schemas.examples import RACES
from schemas.options import Alpha, Beta, Distinct, Format, GrossMargin, MaxBooksum, MinBooksum
from schemas.responses import publish
from services.margins import Method
from services.races import RacePlan, RaceStudy
from services.races.models import FitName

publish(RaceStudy, "RacesResponse")

Family = StrEnum("Family", {fit.family.name: fit.family.value for fit in FitName})  # type: ignore[misc]
Family.__doc__ = "An order model that can be fitted to results."
Finish = Annotated[
    float | None,
    either("Input should be a position, from 1, or null if unplaced", whole_number(1)),
    integer_or_null(1),
]


class RaceFitOptions(Schema):
    format: Format
    min_booksum: MinBooksum
    max_booksum: MaxBooksum
    gross_margin: GrossMargin
    beta: Beta
    alpha: Alpha
    method: Method = option(
        Method.BETA,
        "Which win probabilities the order models are fitted on. `beta` takes the fitted β.",
    )
    depth: Integer = option(3, "How many positions of each race to fit.", ge=1, le=20)
    models: Distinct[Family] = option(
        ("discount", "henery", "stern"), "Harville is always fitted too."
    )
    holdout: Number = option(
        0.0, "The share of the last races to keep out of the fit, and score.", ge=0, lt=1
    )
    checks: Flag = option(
        False, "Also test whether each model's place, quinella and trifecta chances come true."
    )

    def plan(self) -> RacePlan:
        return RacePlan(
            self.method,
            self.terms(),
            self.depth,
            self.models,
            self.holdout,
            self.alpha,
            self.checks,
        )


class RacesRequest(RaceFitOptions):
    """Races and their results. The example is simulated."""

    model_config = example(RACES)
    odds: MarketPrices = about("The win prices of each race.")
    finishes: Many[Many[Finish]] = about(
        "Each runner's position; null if it was unplaced or did not finish."
    )
    groups: Many[str] | None = option(None, "A label for each race, such as its track.")
