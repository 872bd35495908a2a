"""A match's markets, from its main prices or its expected goals."""

from services.matches.models import ScoreModel
from services.matches.pricing import Wanted, price_match, price_matches
