"""Time ``bf.anova`` beside R's BayesFactor, at usual sizes and ten times those.

Needs Rscript with the BayesFactor package on PATH. Its models leave out random slopes, so the
comparison does too; the last table gives the cost of the default.
"""

import tempfile
import tracemalloc
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import (
    Row,
    cpu_seconds,
    format_seconds,
    print_markdown,
    print_table,
    r_cpu_seconds,
)
from lib import bf


def study(missing=0.0, **levels):
    rng = np.random.default_rng(list(levels.values()))
    names = ([f"{name}{k}" for k in range(count)] for name, count in levels.items())
    data = pd.DataFrame(product(*names), columns=list(levels))
    data["y"] = rng.normal(size=len(data)) + 0.5 * (data.a == "a0")
    if "id" in levels:
        data["y"] += rng.normal(size=levels["id"])[pd.factorize(data.id)[0]]
    return data.sample(frac=1 - missing, random_state=0)


def beside_r(job, terms, data, target):
    random = ["id"] * ("id" in data)
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(path := Path(folder, "data.csv"))
        setup = f"library(BayesFactor); d <- read.csv('{path.as_posix()}', stringsAsFactors = TRUE)"
        call = f"y ~ {terms} + id, d, whichRandom = 'id'" if random else f"y ~ {terms}, d"
        peer = r_cpu_seconds(setup, f"anovaBF({call}, progress = FALSE)", repeats=2)
    ours = cpu_seconds(lambda: bf.anova(f"y ~ {terms}", data, random=random, slopes=False))
    return Row(job, "BayesFactor", peer, ours, target)


def comparisons():
    for n in 60, 600:
        yield beside_r(f"2 × 3, n = {n}", "a * b", study(a=2, b=3, r=n // 6), 5)
        yield beside_r("... a tenth missing", "a * b", study(0.1, a=2, b=3, r=n // 6), 2)
    yield beside_r("2 × 2 × 3, n = 96, a tenth missing", "a*b*c", study(0.1, a=2, b=2, c=3, r=8), 2)
    for n, target in (12, 5), (120, 50):
        yield beside_r(f"Repeated 2 × 2, {n} subjects", "a * b", study(a=2, b=2, id=n), target)
        yield beside_r("... a tenth missing", "a * b", study(0.1, a=2, b=2, id=n), 2)


def with_slopes():
    for n, (kind, missing, trials) in product(
        (12, 120, 1000), [("balanced", 0, 1), ("a tenth missing", 0.1, 1), ("unequal", 0.2, 5)]
    ):
        data = study(missing, a=2, b=2, id=n, r=trials)
        tracemalloc.start()
        bf.anova("y ~ a * b", data, random="id").report()
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        seconds = cpu_seconds(lambda d=data: bf.anova("y ~ a * b", d, random="id"), repeats=1)
        yield f"{n:,} subjects, {trials} a cell, {kind}", format_seconds(seconds), f"{peak:.0f} MB"


if __name__ == "__main__":
    print_table(comparisons())
    print()
    print_markdown(
        ("Repeated 2 × 2 with slopes", "CPU time", "Memory, with the report"), with_slopes()
    )
