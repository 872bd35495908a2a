from .figure import draw_figure as draw_figure
from .forecasts import calibrate_forecasts as calibrate_forecasts
from .odds import calibrate_odds as calibrate_odds
from .odds import calibrate_rows as calibrate_rows
