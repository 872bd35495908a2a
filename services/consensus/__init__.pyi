from .report import find_consensus as find_consensus
from .table import find_table_bets as find_table_bets
