"""Stakes on independent events that are open at once, from one bankroll."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from services.arrays import Floats
from services.errors import BooksumError, InvalidRequestError
from services.job import check_limit
from services.names import name_key
from services.notices import Notice, WarningCode
from services.staking.matrices import stored
from services.staking.payoffs import Payoffs, find_payoffs, plan_payoffs
from services.staking.sizing import SIMULATED, EventStakes, Staking, check_edges, report
from services.staking.slate_growth import SlateGrowth
from services.staking.slip import Event, Slip, write_slip

# A slate keeps every event's returns, and copies them into one sparse table.
_CELLS_PER_RETURN = 4


@dataclass(frozen=True)
class SlateNotice(Notice):
    """A warning about a slate."""

    events: list[int]
    """The indexes of the events that it applies to; empty if it is about the whole slate."""


@dataclass(frozen=True)
class SlateStakes:
    """The stakes that maximise the expected logarithm of wealth, times `kelly_fraction`."""

    events: list[EventStakes]
    """In the order of the request."""
    total_stake: float
    """The sum of all the liabilities. Never more than `max_exposure` of the bankroll."""
    expected_log_growth: float
    """The expected change in ln(wealth) at these stakes, once every event is settled."""
    warnings: list[SlateNotice]


@contextmanager
def in_event(index: int) -> Iterator[None]:
    try:
        yield
    except BooksumError as error:
        raise error.within("events", index) from None


def size_slate(events: Sequence[Event], staking: Staking) -> SlateStakes:
    check_limit("max_events", len(events), "events", "events")
    check_limit("max_bets", sum(len(event.bets) for event in events), "bets", "events")
    _check_names(events)
    slips = []
    for index, event in enumerate(events):
        with in_event(index):
            slips.append(write_slip(event))
    payoffs = _find_all_payoffs(slips)
    money: Floats = np.zeros(0)
    value, warnings = 0.0, _warnings(slips, payoffs)
    if payoffs:
        growth = SlateGrowth(list(payoffs.values()))
        shares, capped = staking.size(growth, np.concatenate([p.most for p in payoffs.values()]))
        money, value = shares * staking.bankroll, growth.value(shares)
        warnings += [SlateNotice(notice.code, notice.detail, []) for notice in capped]
    reports, start = [], 0
    for index, slip in enumerate(slips):
        reports.append(report(slip, payoffs.get(index), money[start : start + len(slip.columns)]))
        start += len(slip.columns)
    return SlateStakes(reports, float(money.sum()), value, warnings)


def _find_all_payoffs(slips: Sequence[Slip]) -> dict[int, Payoffs]:
    """By the index of each event that has a live bet."""
    plans, payoffs, work, kept = {}, {}, 0, 0
    for index, slip in enumerate(slips):
        if slip.columns:
            with in_event(index):
                plans[index] = plan = plan_payoffs(slip)
            work += plan.work
    advice = "Stake fewer events, or leave out the bets that reach the deepest position."
    check_limit(
        "max_combinations_enumerated", work, "combinations to settle", "events", advice=advice
    )
    for index, plan in plans.items():
        with in_event(index):
            payoffs[index] = found = find_payoffs(slips[index], plan)
            check_edges(slips[index], found.expected_values)
        kept += _CELLS_PER_RETURN * stored(found.returns)
        check_limit("max_stake_cells", kept, "cells or more to keep", "events", advice=advice)
    return payoffs


def _check_names(events: Sequence[Event]) -> None:
    seen: dict[str, int] = {}
    for index, event in enumerate(events):
        name = name_key(event.name or "")
        if name and (earlier := seen.setdefault(name, index)) != index:
            problem = (
                f"and so is that of events[{earlier}]. Events are taken to be independent, so one "
                "that is given twice is staked twice. Put all its bets in one event."
            )
            raise InvalidRequestError(
                "repeated", problem, "events", index, "name", value=event.name
            )


def _warnings(slips: Sequence[Slip], payoffs: dict[int, Payoffs]) -> list[SlateNotice]:
    found: dict[Notice, list[int]] = {}
    for index, slip in enumerate(slips):
        simulated = index in payoffs and payoffs[index].simulated
        for notice in slip.warnings() + ([SIMULATED] if simulated else []):
            found.setdefault(notice, []).append(index)
    alike: dict[bytes, list[int]] = {}
    for index, slip in enumerate(slips):
        if not slip.event.name and _is_distinctive(slip):
            alike.setdefault(slip.race.win.tobytes(), []).append(index)
    if twins := sorted(index for group in alike.values() if len(group) > 1 for index in group):
        detail = (
            "Each of these events has the same chances as another. If they are one event, it has "
            "been staked twice: put all its bets together. If not, give each a name."
        )
        found[Notice(WarningCode.REPEATED_EVENT, detail)] = twins
    return [SlateNotice(notice.code, notice.detail, events) for notice, events in found.items()]


def _is_distinctive(slip: Slip) -> bool:
    """Two-way odds are often alike, and so are round opinions and fields of equals."""
    chances = set(slip.race.win.tolist())
    if len(chances) != 2:
        return len(chances) > 2
    return any(round(p, 3) != round(p, 9) for p in slip.event.card.probabilities or ())
