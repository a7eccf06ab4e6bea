from .calibrated import CALIBRATION as CALIBRATION  # The shipped constants of the ranker `calibrated`.
from .errors import PEOPLE as PEOPLE  # The `HumanError` that was fitted to real sketches.
from .fitting import closest_sigma as closest_sigma
from .fitting import fit_strategy as fit_strategy
from .prediction import example_log as example_log
from .prediction import redraw as redraw
