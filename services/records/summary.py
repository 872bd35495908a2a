"""A record's findings in plain sentences."""

from services.inference import Estimate
from services.records.results import RecordStudy


def summarise(study: RecordStudy) -> list[str]:
    gain = f"{'made' if study.profit >= 0 else 'lost'} {abs(study.profit):,.2f}"
    luck = describe_luck(study.luck_p_value)
    if study.luck_p_value < study.alpha:
        luck += ", so luck is an unlikely cause, unless this record was picked from many."
    elif study.profit > 0:
        luck += ", so this profit may be luck."
    else:
        luck += ", so the results show no edge."
    return [
        f"{_count(study.n, 'bet')} on {_count(study.events, 'event')} {gain} on "
        f"{study.staked:,.2f} staked, a return of {describe_return(study.roi)}.",
        luck,
        _judge_closing(study),
    ]


def describe_return(estimate: Estimate) -> str:
    error = "" if estimate.std_error is None else f" (standard error {estimate.std_error:.1%})"
    return f"{estimate.estimate:+.1%}{error}"


def describe_luck(p_value: float) -> str:
    return f"Bets at fair odds would do at least as well {_how_often(p_value)}"


def _judge_closing(study: RecordStudy) -> str:
    value = study.closing_value
    if value is None:
        return "No bet has a closing price, which would show an edge far sooner than results do."
    which = "the bets" if study.closing_n == study.n else f"the {study.closing_n:,} that have one"
    worth = f"At the closing price {which} were worth {describe_return(value)}"
    if value.p_value is None:
        return f"{worth}, with no spread to test that by."
    if value.p_value >= study.alpha:
        return f"{worth}, which cannot be told from 0."
    return f"{worth}, so they {'beat' if value.estimate > 0 else 'fell short of'} the close."


def _how_often(chance: float) -> str:
    if chance < 0.001:
        return "less than once in 1,000 times"
    return "nearly always" if chance > 0.99 else f"{100 * chance:.2g}% of the time"


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
