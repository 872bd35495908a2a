"""Prices in every format: reading them, and printing them."""

from services.odds.formats import OddsFormat
from services.odds.markets import Markets
from services.odds.prices import Price, PriceRows, Prices, gather_rows
from services.odds.printing import print_price
from services.odds.probabilities import read_probabilities
from services.odds.reading import Blanks, read_market, read_markets
