"""Simultaneous Kelly stakes on one event, or on a slate of them."""

from services.staking.bets import Bet
from services.staking.kelly import Stakes, size_bets
from services.staking.sizing import Staking
from services.staking.slate import SlateStakes, size_slate
from services.staking.slip import Event
from services.staking.tote import Tote
