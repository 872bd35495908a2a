"""Expected log growth on one event, with its derivatives. Money is in units of the bankroll."""

from collections.abc import Sequence
from math import inf

import numpy as np

from services.arrays import Floats, Ints, slices
from services.job import spend
from services.staking.matrices import BLOCK_CELLS, Matrix, gram, side_by_side, stored, work_of
from services.staking.optimiser import LEAST_WEALTH_KEPT, Objective
from services.staking.payoffs import Payoffs
from services.staking.tote import TotePool


class Growth(Objective):
    """Σ P(state) · ln(1 + profit(state, x)) as a function of the liabilities x."""

    def __init__(self, payoffs: Payoffs, pools: Sequence[TotePool] = ()) -> None:
        self._chances, self._returns = payoffs.chances, payoffs.returns
        self._outlay = 1 - payoffs.base
        self._pools = [(pool, self._returns[:, pool.bets]) for pool in pools]

    def _profit(self, stakes: Floats) -> Floats:
        spend(2 * work_of(self._returns) + len(self._chances), calls=8 + 8 * len(self._pools))
        profit: Floats = self._returns @ stakes - self._outlay @ stakes
        for pool, wins in self._pools:
            own = stakes[pool.bets]
            profit += (wins @ (own / (pool.held + own))) * pool.dividend(wins, own)
        return profit

    def value(self, stakes: Floats) -> float:
        return float(self._chances @ np.log1p(self._profit(stakes)))

    def gain(self, stakes: Floats, trial: Floats) -> float:
        before = self._profit(stakes)
        change = (self._profit(trial) - before) / (1 + before)
        safe = change.min() > LEAST_WEALTH_KEPT - 1
        return float(self._chances @ np.log1p(change)) if safe else -inf

    def pool_winnings(self, stakes: Floats) -> Floats:
        """What a unit of each bet expects from its pool, at the prices that these stakes leave."""
        winnings = np.zeros(len(stakes))
        for pool, wins in self._pools:
            own = stakes[pool.bets]
            shared = (self._chances * pool.dividend(wins, own)) @ wins
            winnings[pool.bets] = shared / (pool.held + own)
        return winnings

    def gradient(self, stakes: Floats) -> Floats:
        marginal = self._chances / (1 + self._profit(stakes))
        gradient: Floats = marginal @ self._returns - marginal.sum() * self._outlay
        for pool, wins in self._pools:
            dividend, share, slope = _pool_terms(pool, wins, stakes[pool.bets])
            own = slope * ((marginal * dividend) @ wins) - (marginal * share) @ wins
            gradient[pool.bets] += own + pool.kept * (share @ marginal)
        return gradient

    def curvature(self, stakes: Floats, among: Ints) -> Floats:
        states, bets = len(self._chances), len(among)
        spend(work_of(self._returns) * (2 + bets / 50), calls=40 + 50 * len(self._pools))
        wealth, chosen = 1 + self._profit(stakes), np.zeros(len(stakes), bool)
        chosen[among] = True
        fixed = chosen.copy()
        for pool, _ in self._pools:
            fixed[pool.bets] = False
        order = np.concatenate(
            [fixed.nonzero()[0], *(p.bets[chosen[p.bets]] for p, _ in self._pools)]
        )
        bend = sum(
            self._bend(rows, stakes, wealth[rows], order, int(fixed.sum()))
            for rows in slices(states, states * BLOCK_CELLS // max(stored(self._returns), 1))
        )
        back = np.argsort(order)
        return np.asarray(bend)[back][:, back]

    def _bend(self, rows: slice, stakes: Floats, wealth: Floats, order: Ints, fixed: int) -> Floats:
        """These states' part of the curvature. `order` has the fixed-odds bets, then each pool's.

        The Jacobian of wealth is as sparse as the returns, but for one dense column for the outlay
        and one for each pool's total. Those are kept apart.
        """
        marginal, bend = self._chances[rows] / wealth, np.zeros((len(order), len(order)))
        parts, start = [self._returns[rows][:, order[:fixed]]], fixed
        dense, reach = [np.full(len(wealth), -1.0)], [self._outlay[order]]
        taken = np.zeros(len(stakes), bool)
        taken[order] = True
        for pool, all_wins in self._pools:
            inside, own, wins = taken[pool.bets].nonzero()[0], stakes[pool.bets], all_wins[rows]
            dividend, share, slope = _pool_terms(pool, wins, own)
            wins, slope, span = wins[:, inside], slope[inside], slice(start, start + len(inside))
            parts.append(wins + wins * slope * dividend[:, None] - wins * share[:, None])
            dense.append(share * pool.kept)
            reach.append(np.zeros(len(order)))
            reach[-1][span], start = 1, span.stop
            # The pool's payout is itself curved: each stake dilutes its own share, and the others'.
            live = marginal * (dividend > 0) / pool.paid
            mixed = slope[:, None] * (pool.kept * (live @ wins)[:, None] - gram(wins, live))
            dilution = 2 * slope / (pool.held + own)[inside] * ((marginal * dividend) @ wins)
            bend[span, span] = np.diag(dilution) - mixed - mixed.T
        sparse, weights = side_by_side(parts), marginal / wealth
        columns, reaches = np.array(dense), np.array(reach)
        weighted = columns * weights
        cross = (weighted @ sparse + (weighted @ columns.T) @ reaches / 2).T @ reaches
        return np.asarray(bend + gram(sparse, weights) + cross + cross.T)


def _pool_terms(pool: TotePool, wins: Matrix, own: Floats) -> tuple[Floats, Floats, Floats]:
    """In each state, the dividend and our share of a change in it; and each share's slope."""
    dividend, money = pool.dividend(wins, own), pool.held + own
    return dividend, (wins @ (own / money)) * (dividend > 0) / pool.paid, pool.held / money**2
