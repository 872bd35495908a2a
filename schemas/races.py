"""Fitting the bias and the order models to race results."""

from typing import Annotated, Self

from pydantic import model_validator

from schemas.base import (
    Integer,
    Many,
    Number,
    Price,
    Schema,
    about,
    either,
    example,
    integer_or_null,
    option,
    whole_number,
)
from schemas.examples import RACES
from schemas.models import AnyModel
from schemas.ordering import RaceOptions
from schemas.statistics import AlphaOption, Analysis, Estimate, Test
from services.margins.method import Method
from services.races.bias import RiskAttitude
from services.races.models import Family, FitName
from services.races.study import RacePlan

Finish = Annotated[
    float | None,
    either("Input should be a position, from 1, or null if unplaced", whole_number(1)),
    integer_or_null(1),
]


class RaceFitOptions(AlphaOption, RaceOptions):
    method: Method = option(
        Method.BETA,
        "Which win probabilities the order models are fitted on. `beta` takes the fitted β.",
    )
    depth: Integer = option(3, "How many positions of each race to fit.", ge=1, le=20)
    models: Many[Family] = option(
        (Family.DISCOUNT, Family.HENERY, Family.STERN), "Harville is always fitted too."
    )
    holdout: Number = option(
        0.0, "The share of the last races to keep out of the fit, and score.", ge=0, lt=1
    )

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        self.refuse_repeats("models")
        return self

    def plan(self) -> RacePlan:
        fitted_beta = self.method is Method.BETA and self.beta is None
        terms = self.terms([] if fitted_beta else [self.method])
        return RacePlan(self.method, terms, self.depth, self.models, self.holdout, self.alpha)


class RacesRequest(RaceFitOptions):
    """Races and their results. The example is simulated."""

    model_config = example(RACES)
    odds: Many[Many[Price]] = about("The win prices of each race.", min_length=1)
    finishes: Many[Many[Finish]] = about(
        "Each runner's position; null if it was unplaced or did not finish."
    )
    groups: Many[str] | None = option(None, "A label for each race, such as its track.")


class Bias(Schema):
    """The favourite-longshot bias: the true win probabilities are P^β / ΣP^β."""

    beta: Estimate = about("Above 1, longshots are overbet. Use it in the method `beta`.")
    test: Test = about("The likelihood ratio against β = 1.")
    risk_attitude: RiskAttitude = about("`risk_neutral` unless the test rejects.")
    arrow_pratt: float = about("Relative risk aversion, −(β − 1).")


class GroupBias(Schema):
    """The bias in one group of races."""

    group: str = about("Its label.")
    races: int = about("Its races in the fit.")
    bias: Bias | None = about("Null, with a warning, if those races cannot support a fit.")


class ModelFit(Schema):
    """An order model, fitted with the win probabilities held fixed."""

    name: FitName = about("The fit.")
    model: AnyModel = about("Ready to paste into `/ordering` or `/stake`.")
    parameters: list[Estimate] = about("Its free parameters.")
    log_likelihood: float = about("Of the observed positions, the first included.")
    aic: float = about("Akaike's criterion. Lower is better.")
    baseline: FitName | None = about("The simpler model that it is tested against.")
    test: Test | None = about("The likelihood ratio against `baseline`.")
    holdout_log_likelihood: float | None = about("On the held-out races, if there are any.")


class Pricing(Schema):
    """The options that price a race as the best model does. Merge them into the request."""

    method: Method = about("The method that the models were fitted on.")
    beta: float | None = about("Its exponent, if it is `beta`.")
    gross_margin: float = about("As in the request.")
    model: AnyModel = about("The best model.")


class RacesResponse(Analysis):
    """A track's bias, and the order model that fits its results."""

    races: int = about("The races used, those held out included.")
    holdout_races: int = about("How many of them were held out.")
    truncated: int = about("How many of them a dead heat or a gap cut short.")
    depth: int = about("The positions asked for.")
    bias: Bias = about("Over all the fitted races.")
    bias_by_group: list[GroupBias] | None = about("Sorted by label; null without groups.")
    models: list[ModelFit] = about("Harville first.")
    best: FitName = about("The best held-out likelihood, or without a holdout the lowest AIC.")
    pricing: Pricing = about("For `/ordering` and `/stake`.")
