"""Time ``lib.bf`` beside pingouin and R's BayesFactor, input checks included.

Needs ``pip install pingouin``, and Rscript with the BayesFactor package on PATH.
"""

import numpy as np
import pandas as pd
import pingouin
from scipy import stats

from benchmarks.timing import Row, cpu_seconds, print_table, r_cpu_seconds
from lib import bf

CASES = 20_000
LOOPED = 1_000  # pingouin's loops are timed on this many cases and scaled up


def looped_seconds(peer, *columns):
    """The time that a loop over all the cases takes."""
    rows = list(zip(*(column[:LOOPED].tolist() for column in columns), strict=True))
    return cpu_seconds(lambda: [peer(*row) for row in rows], repeats=3) * CASES / LOOPED


def t_tests(rng):
    t, n = rng.normal(0, 2, CASES), rng.integers(10, 200, CASES)
    yield Row(
        "One two-sided t test",
        "pingouin",
        cpu_seconds(lambda: pingouin.bayesfactor_ttest(2.5, 50)),
        cpu_seconds(lambda: bf.ttest_from_t(2.5, 50)),
        2,
    )
    yield Row(
        f"{CASES:,} two-sided t tests",
        "pingouin in a loop",
        looped_seconds(pingouin.bayesfactor_ttest, t, n),
        cpu_seconds(lambda: bf.ttest_from_t(t, n)),
        25,
    )
    for job, statistic in ("One one-sided t test", 2.5), ("The same, on the wrong side", -2.5):
        peer = f"ttest.tstat({statistic}, 50, nullInterval = c(0, Inf))"
        yield Row(
            job,
            "BayesFactor",
            r_cpu_seconds("library(BayesFactor)", peer, calls=200),
            cpu_seconds(lambda t=statistic: bf.ttest_from_t(t, 50, alternative="greater")),
            10,
        )


def binomial_tests(rng):
    n = rng.integers(10, 500, CASES)
    k = rng.binomial(n, 0.55)
    yield Row(
        "One binomial test",
        "pingouin",
        cpu_seconds(lambda: pingouin.bayesfactor_binom(115, 200)),
        cpu_seconds(lambda: bf.binomial(115, 200)),
        2,
    )
    yield Row(
        f"{CASES:,} binomial tests",
        "pingouin in a loop",
        looped_seconds(pingouin.bayesfactor_binom, k, n),
        cpu_seconds(lambda: bf.binomial(k, n)),
        100,
    )


def correlation_tests(rng):
    r, n = rng.uniform(-0.8, 0.8, CASES), rng.integers(10, 200, CASES)
    yield Row(
        "One one-sided correlation",
        "pingouin",
        cpu_seconds(lambda: pingouin.bayesfactor_pearson(0.3, 100, alternative="greater")),
        cpu_seconds(lambda: bf.correlation_from_r(0.3, 100, alternative="greater")),
        2,
    )
    yield Row(
        f"{CASES:,} two-sided correlations",
        "pingouin in a loop",
        looped_seconds(pingouin.bayesfactor_pearson, r, n),
        cpu_seconds(lambda: bf.correlation_from_r(r, n)),
        5,
    )


def beside_bayes_factor(rng, n):
    """Tests on data, where a group has n observations and a table's cell about 4n."""
    x, y = rng.normal(0.3, 1, (2, n))
    counts, group = rng.poisson(4 * n, (3, 3)), np.repeat([0, 1], n)
    scores, prior = np.append(x, y), stats.cauchy(0, 2**-0.5)
    frame = pd.DataFrame(counts, [*"abc"], [*"xyz"])
    setup = (
        f"library(BayesFactor); x <- c{tuple(x.tolist())}; y <- c{tuple(y.tolist())}; "
        f"counts <- matrix(c{tuple(counts.ravel().tolist())}, 3, byrow = TRUE); "
        f"d <- data.frame(score = c(x, y), group = factor(rep(0:1, each = {n})))"
    )
    for job, peer, ours, target in [
        (
            "3 × 3 table",
            'contingencyTableBF(counts, "indepMulti", fixedMargin = "rows")',
            lambda: bf.table(counts),
            10,
        ),
        (
            "The same, as a data frame",
            'contingencyTableBF(counts, "indepMulti", fixedMargin = "rows")',
            lambda: bf.table(frame),
            10,
        ),
        (
            "Interval null",
            "both <- ttestBF(x, nullInterval = c(-0.1, 0.1)); both[2] / both[1]",
            lambda: bf.ttest(x, null_interval=(-0.1, 0.1)),
            2,
        ),
        (
            "Correlation, scale 1/3",
            "correlationBF(x, y)",
            lambda: bf.correlation(x, y, scale=1 / 3),
            2,
        ),
        (
            "t test by group",
            "ttestBF(formula = score ~ group, data = d)",
            lambda: bf.ttest(scores, by=group),
            2,
        ),
        (
            "t test and its interval (10,000 draws in R)",
            "quantile(posterior(ttestBF(x), iterations = 1e4, progress = F)[, 3], c(.025, .975))",
            lambda: bf.ttest(x).estimate.interval(),
            2,
        ),
    ]:
        seconds = r_cpu_seconds(setup, peer, calls=30)
        yield Row(f"{job}, n = {n:,}", "BayesFactor", seconds, cpu_seconds(ours), target)
    yield Row(
        f"Informed t test, n = {n:,}", "", None, cpu_seconds(lambda: bf.ttest(x, prior=prior))
    )
    yield Row(
        f"A/B test, n = {n:,}", "", None, cpu_seconds(lambda: bf.ab_test(n // 5, n, n // 4, n))
    )


def designs():
    two, ab = bf.design_two_proportions(0.3, 0.3), bf.design_ab_test(0.02, 0.023)
    for job, ours in [
        ("Two proportions, a look at each n to 10,000", lambda: two.sequential(10**4)),
        ("The same, to 100,000", lambda: two.sequential(10**5)),
        ("A/B design at 100,000 an arm", lambda: ab.fixed(10**5)),
        ("Its least n, near 83,000", ab.least_n),
        ("Its 100 looks up to 100,000", lambda: ab.sequential(10**5, every=1000)),
    ]:
        yield Row(job, "", None, cpu_seconds(ours, repeats=1))


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    summaries = [*t_tests(rng), *binomial_tests(rng), *correlation_tests(rng)]
    data = [*beside_bayes_factor(rng, 50), *beside_bayes_factor(rng, 500)]
    print_table([*summaries, *data, *designs()])
