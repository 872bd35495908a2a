"""Requests to test probabilities against results."""

from typing import Annotated

from pydantic import WithJsonSchema
from pydantic_core import core_schema

from schemas.base import (
    Flag,
    Index,
    Many,
    MarketPrices,
    Number,
    Schema,
    Some,
    about,
    either,
    example,
    integer_or_null,
    option,
    whole_number,
)
from schemas.examples import FORECASTS, MARKETS, REPORT
from schemas.options import (
    Alpha,
    Beta,
    Bins,
    Distinct,
    Format,
    GrossMargin,
    KnotQuantiles,
    MaxBooksum,
    MinBooksum,
)
from schemas.responses import publish
from services.calibration.design import LARGEST_COVARIATE, Plan, Question
from services.calibration.results import Calibration
from services.margins import Method

publish(Calibration, "CalibrationResponse", REPORT)

Winner = Annotated[
    float | None,
    either("Input should be an outcome's index, from 0, or null", whole_number(0)),
    integer_or_null(0),
]
Occurred = Annotated[
    float | None,
    either(
        "Input should be 0, 1, true, false or null",
        whole_number(0, 1),
        core_schema.bool_schema(strict=True),
    ),
    WithJsonSchema(
        {
            "anyOf": [
                {"type": "integer", "minimum": 0, "maximum": 1},
                {"type": "boolean"},
                {"type": "null"},
            ]
        }
    ),
]
Covariate = Annotated[
    float | None,
    either(
        "Input should be a number within ±1e100, true, false or null; labels go in factors",
        core_schema.float_schema(strict=True, ge=-LARGEST_COVARIATE, le=LARGEST_COVARIATE),
        core_schema.bool_schema(strict=True),
    ),
]
Level = Annotated[
    str | int | None,
    either(
        "Input should be a string, an integer or null",
        core_schema.str_schema(strict=True),
        core_schema.int_schema(strict=True),
    ),
]
Covariates = Annotated[
    dict[str, Many[Covariate]],
    option(
        dict, "By name, a number for each row. A null leaves the row out of the fits with them."
    ),
]
Factors = Annotated[
    dict[str, Many[Level]],
    option(dict, "By name, a label for each row. Each level but the first gets a coefficient."),
]
Groups = Annotated[
    Many[Level] | None,
    option(None, "A label for each row, such as its season. Each group gets a fit; null is none."),
]


class OddsStudyOptions(Schema):
    format: Format
    min_booksum: MinBooksum
    max_booksum: MaxBooksum
    gross_margin: GrossMargin
    beta: Beta
    alpha: Alpha
    knot_quantiles: KnotQuantiles
    bins: Bins
    outcome: Index = option(0, "The index of the outcome to test in each market.")
    favourite: Flag = option(False, "Test each market's shortest price instead of `outcome`.")
    methods: Distinct[Method] = option(
        (Method.BASIC, Method.SHIN),
        "Each gets a report, and is set against the first.",
        min_length=1,
    )

    def question(self) -> Question:
        if self.favourite:
            self.refuse_ignored("outcome", "when favourite is true")
        return Question(self.methods, self.terms(), None if self.favourite else self.outcome)


class CalibrationRequest(OddsStudyOptions):
    """Markets and their results. The example is simulated."""

    model_config = example(MARKETS)
    odds: MarketPrices = about("The prices of each market.")
    results: Many[Winner] = about("The index of the outcome that happened; null if void.")
    covariates: Covariates
    factors: Factors
    groups: Groups


class ForecastsRequest(Schema):
    """Any forecaster's probabilities, and what happened. The example is simulated."""

    model_config = example(FORECASTS)
    probabilities: Some[Number] = about("One for each row, from 0 to 1.")
    occurred: Many[Occurred] = about("Whether each event happened; null if void.")
    alpha: Alpha
    knot_quantiles: KnotQuantiles
    bins: Bins
    covariates: Covariates
    factors: Factors
    groups: Groups


def plan_of(body: CalibrationRequest | ForecastsRequest) -> Plan:
    return Plan(
        body.covariates, body.factors, body.knot_quantiles, body.alpha, body.bins, body.groups
    )
