from .calibrated import CALIBRATION as CALIBRATION  # The shipped constants of the ranker `calibrated`.
from .errors import PEOPLE as PEOPLE  # The `HumanError` that was fitted to real sketches.
from .fitting import closest_sigma as closest_sigma
from .fitting import fit_strategy as fit_strategy
from .prediction import example_log as example_log
from .prediction import redraw as redraw
from .user_study import as_record as as_record
from .user_study import guide_effect as guide_effect
from .user_study import simulated_scores as simulated_scores
from .user_study import study_power as study_power
from .user_study import study_rounds as study_rounds
