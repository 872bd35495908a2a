"""A match's markets, from its main prices."""

from schemas.base import Many, Number, Price, Schema, Some, about, example, option
from schemas.options import Beta, Format, GrossMargin, MarginMethod, MaxBooksum, MinBooksum
from schemas.responses import publish
from services.matches import ScoreModel, Wanted
from services.matches.pricing import PricedMatch, PricedMatches
from services.matches.tickets import LegMarket, LegSide

MOST_LINES, MOST_TICKETS, MOST_LEGS = 250, 200, 12
_LADDER = "By default, a ladder around the match's own."

publish(PricedMatch, "MatchResponse")
publish(PricedMatches, "MatchBatchResponse")


class QuotedTotal(Schema):
    """Prices on the goals of both sides together."""

    line: Number = about("The goals to beat: a multiple of 0.25.")
    odds: Many[Price] = about("Over, then under.")


class QuotedHandicap(Schema):
    """Prices on an Asian handicap."""

    line: Number = about("Added to the home side's goals, so negative for a home favourite.")
    odds: Many[Price] = about("Home, then away.")


class MatchLeg(Schema):
    """One bet of a ticket."""

    market: LegMarket = about("Its market.")
    side: LegSide = about("`home`, `draw` or `away`; `over` or `under`; `yes` or `no`.")
    line: Number | None = option(
        None,
        "For a total or handicap; it ends in .5. A handicap's is added to the home side's "
        "goals, whichever side is backed.",
    )


class MatchLegs(Schema):
    """Bets on one match that must all win."""

    legs: Some[MatchLeg] = about("The bets.", max_length=MOST_LEGS)


class MatchQuotes(Schema):
    """`result`, or a total and a handicap, or more; or else `expected_goals`."""

    result: Many[Price] | None = option(None, "The prices of home, draw and away.")
    totals: Many[QuotedTotal] | None = option(None, "Up to 40 quoted totals.")
    handicaps: Many[QuotedHandicap] | None = option(None, "Up to 40 quoted handicaps.")
    expected_goals: Many[Number] | None = option(None, "Home and away, in place of prices.")


class MatchOptions(Schema):
    format: Format
    method: MarginMethod
    gross_margin: GrossMargin
    beta: Beta
    min_booksum: MinBooksum
    max_booksum: MaxBooksum
    model: ScoreModel = option(ScoreModel.DAMPED_POISSON, "The model of the score.")
    total_lines: Many[Number] | None = option(
        None, f"The totals to price. {_LADDER}", max_length=MOST_LINES
    )
    handicap_lines: Many[Number] | None = option(
        None, f"The handicaps to price, as the home side's. {_LADDER}", max_length=MOST_LINES
    )
    team_total_lines: Many[Number] | None = option(
        None, f"The totals to price on each side's own goals. {_LADDER}", max_length=MOST_LINES
    )
    tickets: Many[MatchLegs] = option(list, "Combinations to price.", max_length=MOST_TICKETS)

    def wanted(self, matches: list[MatchQuotes]) -> Wanted:
        if all(m.expected_goals and not (m.result or m.totals or m.handicaps) for m in matches):
            prices = "format method gross_margin beta min_booksum max_booksum"
            self.refuse_ignored(prices, "with expected_goals")
        tickets = [ticket.legs for ticket in self.tickets]
        return Wanted(self.total_lines, self.handicap_lines, self.team_total_lines, tickets)


class MatchRequest(MatchOptions, MatchQuotes):
    """One match: `result`, or a total and a handicap, or more; or else `expected_goals`."""

    model_config = example(
        {
            "result": [2.1, 3.4, 3.6],
            "totals": [{"line": 2.5, "odds": [1.95, 1.9]}],
            "handicaps": [{"line": -0.25, "odds": [1.82, 2.08]}],
        }
    )


class MatchBatchRequest(MatchOptions):
    """Many matches, with the same options."""

    model_config = example(
        {
            "matches": [
                {"result": [2.1, 3.4, 3.6], "totals": [{"line": 2.5, "odds": [1.95, 1.9]}]},
                {"expected_goals": [1.8, 0.9]},
            ],
            "total_lines": [2.5],
            "handicap_lines": [-0.25],
            "team_total_lines": [],
        }
    )
    matches: Some[MatchQuotes] = about("What is known of each match.")
