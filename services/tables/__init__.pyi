from .calibration import calibrate_table
from .columns import describe_columns
from .pricing import price_table
from .races import study_race_table

__all__ = ["calibrate_table", "describe_columns", "price_table", "study_race_table"]
