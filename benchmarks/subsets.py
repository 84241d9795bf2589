"""Searches, and logistic enumeration, at a usual size and ten times that.

Run ``python -m benchmarks.subsets``. The times of R's BAS, for 10^5 steps, and the gaps
between its runs are a stated baseline, not measured here. Our gap is from the true inclusion
probabilities at 20 predictors and for orthogonal groups, and elsewhere between two runs.
"""

import resource
import sys
import time

import numpy as np
from scipy.special import expit, logsumexp, softmax
from threadpoolctl import threadpool_limits

from benchmarks.timing import cpu_seconds, format_seconds, print_markdown
from lib import all_subsets, search_subsets

GROUP = 10  # columns


def chained(Z, correlation, restart=None):
    """Each column has this correlation with the one before, except at every ``restart``-th."""
    for j in range(1, Z.shape[1]):
        if not restart or j % restart:
            Z[:, j] = correlation * Z[:, j - 1] + (1 - correlation**2) ** 0.5 * Z[:, j]
    return Z


def shared(Z, correlation, size):
    """Groups of ``size`` columns, with this correlation within each."""
    common = np.random.default_rng(0).normal(size=(len(Z), Z.shape[1] // size))
    return correlation**0.5 * common.repeat(size, axis=1) + (1 - correlation) ** 0.5 * Z


def orthogonal_groups(Z):
    return chained(np.linalg.qr(Z - Z.mean(axis=0))[0] * len(Z) ** 0.5, 0.8, GROUP)


DESIGNS = {
    "Independent": lambda Z: Z,
    "Neighbours 0.5": lambda Z: chained(Z, 0.5),
    "All pairs 0.5": lambda Z: shared(Z, 0.5, Z.shape[1]),
    "Groups of ten, 0.7": lambda Z: shared(Z, 0.7, GROUP),
    "Twins, 0.999": lambda Z: shared(Z, 0.999, 2),
    "Orthogonal groups, neighbours 0.8": orthogonal_groups,
    "Neighbours 0.9": lambda Z: chained(Z, 0.9),
    "Groups of ten, 0.997": lambda Z: shared(Z, 0.997, GROUP),
}


def regression_data(n, p, design):
    """A few slopes lie 1.5 to 8 errors from 0."""
    rng, k = np.random.default_rng(p), max(6, p // 20)
    X = DESIGNS[design](rng.normal(size=(n, p)))
    slopes = rng.choice([-1, 1], k) * np.linspace(1.5, 8, k) / n**0.5
    return X, X[:, rng.choice(p, k, replace=False)] @ slopes + rng.normal(size=n)


def grouped_inclusion(X, y):
    """The truth for orthogonal groups, which are independent given g and t = g / (1 + g) / σ²."""
    (n, p), y = X.shape, y - y.mean()
    held = np.arange(2**GROUP)[:, None] >> np.arange(GROUP) & 1
    g = np.exp(np.arange(0, 12, 0.08))[:, None]
    t = n / (y @ y) * np.exp(np.arange(-1, 2, 0.6 * (2 / n) ** 0.5))
    tau = t * (1 + g) / g
    log_weights = (n - 1) / 2 * np.log(tau) - tau * (y @ y) / 2 - np.log(g) / 2 - n / (2 * g)
    by_size, conditionals = (1 + g) ** (-held.sum(axis=1) / 2), []
    for group in np.split(X, p // GROUP, axis=1):
        gram = np.where(held[:, None] & held[..., None], group.T @ group, np.eye(GROUP))
        cross = held * (y @ group)
        explained = (cross * np.linalg.solve(gram, cross[..., None])[..., 0]).sum(axis=1)
        by_fit = softmax(explained[:, None] * t / 2, axis=0)
        totals = by_size @ by_fit
        log_weights = log_weights + np.log(totals) + logsumexp(explained[:, None] * t / 2, axis=0)
        conditionals += [(by_size * column) @ by_fit / totals for column in held.T]
    return np.tensordot(conditionals, softmax(log_weights))


def search_cell(n, p, design):
    """The mean time of two runs, and the largest gap from the truth or else between them."""
    X, y = regression_data(n, p, design)
    start = time.process_time()
    runs = [search_subsets(X, y, rng=seed, progress=False).inclusion for seed in range(2)]
    seconds = (time.process_time() - start) / 2
    if DESIGNS[design] is orthogonal_groups:
        other = grouped_inclusion(X, y)
    else:
        other = all_subsets(X, y).inclusion if p <= 20 else runs[1]
    return f"{format_seconds(seconds)}; {max(abs(run - other).max() for run in runs):.4f}"


def logistic_row(n):
    X, y = regression_data(n, 8, "Neighbours 0.5")
    successes = np.random.default_rng(0).random(n) < expit(y)

    def job():
        return all_subsets(X, successes, family="logistic", progress=False)

    seconds = format_seconds(cpu_seconds(job, repeats=1))
    return f"Logistic, 8 predictors, n = {n:,}", seconds, f"{job().error.max():.5f}"


def main():
    threadpool_limits(limits=1)
    sizes = (200, 20), (200, 40), (2000, 400)
    rows = [(design, *(search_cell(*size, design) for size in sizes)) for design in DESIGNS]
    rows.append(("R's BAS, as stated", "", "2 to 3 s; 0.007", "5.2 s; 0.032"))
    print_markdown(("Correlations", *(f"{p} predictors, n = {n:,}" for n, p in sizes)), rows)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"\nPeak memory: {peak * (1 if sys.platform == 'darwin' else 1024):.0f} MB\n")
    print_markdown(("All subsets", "CPU time", "Largest error"), map(logistic_row, (200, 2000)))


if __name__ == "__main__":
    main()
