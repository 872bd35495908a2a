"""Simultaneous Kelly stakes on one race, at fixed odds or in tote pools."""

from services.staking.bets import Bet
from services.staking.kelly import Stakes, Staking, size_bets
from services.staking.slip import Tote
