"""116 values of log B10, computed with mpmath at 40 digits, and the call that gives each."""

import json
from pathlib import Path

from lib import bf

CASES = json.loads((Path(__file__).parents[1] / "bf" / "reference.json").read_text())
FUNCTIONS = {
    "ttest": bf.ttest_from_t,
    "binomial": bf.binomial,
    "two_proportions": bf.two_proportions,
    "correlation": bf.correlation_from_r,
    "regression_g": bf.regression_from_r2,
    "regression_zs": bf.regression_from_r2,
}
