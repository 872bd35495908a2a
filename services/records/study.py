"""Settle a record of bets, and measure it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from services.arrays import Floats, Ints
from services.dropping import DropReason, Ledger
from services.errors import BooksumError
from services.inference import Estimate
from services.job import check_limit
from services.names import Names
from services.notices import Notice, WarningCode
from services.records.luck import luck_p_value
from services.records.record import NO_RESULT, Placer, Record, Settings, read_odds
from services.records.results import CURVE_POINTS, BetGroup, ProfitCurve, RecordStudy
from services.records.summary import summarise
from services.settlement import SHARE_LOST, SHARE_WON, liability, net_odds, unit_profit

_FEW_EVENTS = 30


class _Settled(NamedTuple):
    events: Ints
    liability: Floats
    profit: Floats
    # At the closing price; NaN without one.
    expected: Floats

    def take(self, bets: Ints) -> "_Settled":
        return _Settled._make(column[bets] for column in self)

    def roi(self) -> Estimate:
        return replace(_estimate("roi", self.profit, self), p_value=None)

    def closing_value(self) -> Estimate | None:
        known = self.take(np.flatnonzero(~np.isnan(self.expected)))
        return _estimate("closing_value", known.expected, known) if len(known.events) else None


def study_record(
    record: Record,
    settings: Settings,
    ledger: Ledger | None = None,
    place: Placer = lambda error: error.in_list("bets"),
) -> RecordStudy:
    check_limit("max_recorded_bets", len(record.results), "bets", "bets")
    ledger = ledger or Ledger(len(record.results))
    ledger.drop(record.results == NO_RESULT, DropReason.VOID)
    rows = np.flatnonzero(ledger.kept)
    if not len(rows):
        raise ledger.explain("No bet has a result.")
    undated = int(np.isnan(record.times[rows]).sum())
    if not undated:
        rows = rows[np.argsort(record.times[rows], kind="stable")]
    elif undated < len(rows):
        ledger.remarks.append(
            f"With no date on {undated:,} of them, the bets are in the order given."
        )
    try:
        odds, closing = read_odds(record, rows, settings)
    except BooksumError as error:
        raise place(error) from None

    lay, commission, events = record.lay[rows], record.commission[rows], record.events.codes[rows]
    won, lost = SHARE_WON[record.results[rows]], SHARE_LOST[record.results[rows]]
    risked, net = liability(record.stakes[rows], odds, lay), net_odds(odds, lay, commission)
    in_play = risked * (1 - record.expected_refund[rows])
    bets = _Settled(
        # A bet that names no event is one by itself.
        events=np.where(events == record.events.blank, -1 - rows, events),
        liability=risked,
        profit=risked * unit_profit(won, lost, odds, lay, commission),
        expected=in_play * (np.where(lay, 1 - closing, closing) * net - 1),
    )
    # A push stays a push, and a half result is a bet of half the stake.
    payouts = risked * net * (won + lost)
    luck = luck_p_value(payouts, 1 / net, bets.events, float(payouts[won > 0].sum()))
    running, count = bets.profit.cumsum(), len(np.unique(bets.events))
    study = RecordStudy(
        n=len(rows),
        events=count,
        dropped=ledger.summary(),
        alpha=settings.alpha,
        staked=float(risked.sum()),
        profit=float(running[-1]),
        roi=bets.roi(),
        luck_p_value=luck,
        closing_value=bets.closing_value(),
        closing_n=int((~np.isnan(closing)).sum()),
        drawdown=float((np.maximum.accumulate(np.maximum(running, 0)) - running).max()),
        curve=_trace(running, bets.expected),
        by_group=_compare_groups(bets, record.groups.select(rows), rows),
        summary="",
        warnings=_warn(count),
    )
    return replace(study, summary=" ".join([*summarise(study), *ledger.describe()]))


def _estimate(name: str, gains: Floats, bets: _Settled) -> Estimate:
    """Gain over liability, with each event as one observation."""
    event, staked = np.unique(bets.events, return_inverse=True)[1], bets.liability.sum()
    ratio = float(gains.sum() / staked)
    residuals = np.bincount(event, gains - ratio * bets.liability) / staked
    count, spread = len(residuals), float(np.sqrt(residuals @ residuals))
    # Fifty losers in a row have no spread, and prove no more for it.
    if count < 2 or spread < 1e-12 * (1 + abs(ratio)):
        return Estimate(name, ratio, None, 0.0, None)
    error = spread * (count / (count - 1)) ** 0.5
    # A few large stakes among small ones are only a few observations.
    shares = np.bincount(event, bets.liability) / staked
    df = max((shares @ shares) ** 2 / (shares**4).sum() - 1, 0.1)
    return Estimate(name, ratio, error, 0.0, float(2 * stdtr(df, -abs(ratio) / error)))


def _trace(running: Floats, expected: Floats) -> ProfitCurve:
    points = np.linspace(0, len(running) - 1, min(len(running), CURVE_POINTS)).round().astype(int)
    predicted = None if np.isnan(expected).all() else np.nancumsum(expected)[points].tolist()
    return ProfitCurve((points + 1).tolist(), running[points].tolist(), predicted)


def _compare_groups(bets: _Settled, groups: Names, rows: Ints) -> list[BetGroup]:
    if (groups.codes == groups.blank).all():
        return []
    order = np.argsort(groups.codes, kind="stable")
    cuts = np.flatnonzero(np.diff(groups.codes[order])) + 1
    check_limit("max_groups", len(cuts) + 1, "groups", "bets")
    found = []
    for members in sorted(np.split(order, cuts), key=lambda members: rows[members].min()):
        own, name = bets.take(members), groups.spell(members[:1])[0] or None
        totals = float(own.liability.sum()), float(own.profit.sum())
        found.append(BetGroup(name, len(members), *totals, own.roi(), own.closing_value()))
    return found


def _warn(events: int) -> list[Notice]:
    if events >= _FEW_EVENTS:
        return []
    detail = (
        f"With fewer than {_FEW_EVENTS} events the standard errors are rough. luck_p_value does "
        "not rest on them."
    )
    return [Notice(WarningCode.FEW_EVENTS, detail)]
