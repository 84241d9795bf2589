"""Count the reference Bayes factors that ``lib.bf``, pingouin and R's BayesFactor miss.

The reference values come from mpmath at 40 digits. A tool is tried only on the cases whose
hypotheses it offers. It misses a case if it fails, gives no finite logarithm, or is out by more
than the tolerance × max(1, |log B|). Needs pingouin, and Rscript with BayesFactor on PATH.
"""

import math
import warnings

import numpy as np
import pingouin

from benchmarks.timing import print_markdown, run_r
from tests.support.bf_reference import CASES, FUNCTIONS

TOLERANCES = (1e-3, 1e-9)


def ours(case):
    return FUNCTIONS[case["kind"]](**case["inputs"]).log_b10


def pingouin_call(kind, alternative="two-sided", **x):
    """pingouin's function and arguments for a case, or None if it has no such test."""
    if kind == "correlation":
        return pingouin.bayesfactor_pearson, (x["r"], x["n"], alternative)
    if kind == "ttest" and alternative == "two-sided":
        return pingouin.bayesfactor_ttest, (
            x["t"],
            x["n1"],
            x["n2"],
            False,
            alternative,
            x["scale"],
        )
    if kind == "binomial" and alternative == "two-sided":
        return pingouin.bayesfactor_binom, (x["k"], x["n"], x["p0"], x["a"], x["b"])
    return None


def from_pingouin(case):
    if (call := pingouin_call(case["kind"], **case["inputs"])) is None:
        return None
    function, arguments = call
    with warnings.catch_warnings(action="ignore"):
        try:
            return float(np.log(float(function(*arguments))))
        except (ArithmeticError, ValueError):
            return math.nan


def r_call(kind, alternative="two-sided", **x):
    """The R expression for a case's log B10, or None if BayesFactor has no such test."""
    if kind == "regression_zs":
        return f"linearReg.R2stat({x['n']}, {x['p']}, {x['r2']!r}, rscale = 1)$bf"
    if kind == "ttest":
        side = {"two-sided": "NULL", "greater": "c(0, Inf)", "less": "c(-Inf, 0)"}[alternative]
        return f"ttest.tstat({x['t']!r}, {x['n1']}, {x['n2'] or 0}, {side}, {x['scale']!r})$bf"
    return None


def from_r(cases):
    calls = [r_call(case["kind"], **case["inputs"]) for case in cases]
    lines = [
        f"cat(sprintf('%.17g\\n', tryCatch(quietly({call}), error = function(e) NaN)))"
        for call in calls
        if call
    ]
    printed = run_r(
        "quietly <- function(x) suppressWarnings(suppressMessages(x))\n"
        "quietly(library(BayesFactor))\noptions(try.outFile = nullfile())\n"
        + "\n".join(lines)
        + "\n"
    )
    if printed is None:
        return [None] * len(cases)
    values = iter(printed.replace("NA", "NaN").split())
    return [float(next(values)) if call else None for call in calls]


def rows(tool, values):
    for kind in FUNCTIONS:
        errors = np.array(
            [
                abs(value - (truth := float(case["log_bf10"]))) / max(1, abs(truth))
                for case, value in zip(CASES, values, strict=True)
                if case["kind"] == kind and value is not None
            ]
        )
        if errors.size:
            misses = [str(np.sum(~(errors <= tolerance))) for tolerance in TOLERANCES]
            worst = errors[np.isfinite(errors)].max(initial=0)
            yield [kind, tool, str(errors.size), *misses, f"{worst:.1e}"]


if __name__ == "__main__":
    results = {
        "lib.bf": [ours(case) for case in CASES],
        "pingouin": [from_pingouin(case) for case in CASES],
        "BayesFactor": from_r(CASES),
    }
    table = [row for tool, values in results.items() for row in rows(tool, values)]
    misses = [f"Missed at {tolerance:.0e}" for tolerance in TOLERANCES]
    header = ["Kind", "Tool", "Cases", *misses, "Largest finite error"]
    print_markdown(header, sorted(table, key=lambda row: row[0]))
