from .forecasts import calibrate_forecasts as calibrate_forecasts
from .odds import calibrate_odds as calibrate_odds
from .odds import calibrate_rows as calibrate_rows
