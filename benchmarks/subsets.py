"""Searches, and logistic enumeration, at a usual size and ten times that.

Run ``python -m benchmarks.subsets``. The times of R's BAS, for 10^5 steps, and the gaps
between its runs are a stated baseline, not measured here. Where groups of columns are orthogonal,
the true inclusion probabilities are known, and the gap is from them.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

import numpy as np
from scipy.special import expit, logsumexp, softmax
from threadpoolctl import threadpool_limits

from benchmarks.timing import cpu_seconds, format_seconds, print_markdown
from lib import all_subsets, search_subsets

BAS = {40: "2 to 3 s; 0.007", 400: "5.2 s; 0.032"}
GROUP = 10  # columns


def regression_data(n, p, correlation, seed=0, grouped=False):
    """Neighbouring columns are correlated, and a few slopes lie 1.5 to 8 errors from 0."""
    rng = np.random.default_rng(p + seed)
    X = rng.normal(size=(n, p))
    if grouped:
        X = np.linalg.qr(X - X.mean(axis=0))[0] * n**0.5
    for j in range(1, p):
        if j % GROUP or not grouped:
            X[:, j] = correlation * X[:, j - 1] + (1 - correlation**2) ** 0.5 * X[:, j]
    k = max(6, p // 20)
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


def search_row(n, p, correlation, grouped):
    X, y = regression_data(n, p, correlation, grouped=grouped)
    results, seconds = [], []
    with threadpool_limits(limits=1):
        for seed in range(2):
            start = time.process_time()
            results.append(search_subsets(X, y, rng=seed, progress=False))
            seconds.append(time.process_time() - start)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    other = grouped_inclusion(X, y) if grouped else results[1].inclusion
    return (
        f"{p} predictors, n = {n:,}, correlation {correlation}" + " within groups" * grouped,
        format_seconds(float(np.mean(seconds))),
        f"{results[0].error.max():.4f}",
        f"{abs(results[0].inclusion - other).max():.4f}",
        f"{megabytes * (1 if sys.platform == 'darwin' else 1024):.0f} MB",
        BAS[p],
    )


def logistic_row(n):
    X, y = regression_data(n, 8, 0.5)
    successes = np.random.default_rng(0).random(n) < expit(y)

    def job():
        return all_subsets(X, successes, family="logistic", progress=False)

    seconds = format_seconds(cpu_seconds(job, repeats=1))
    return f"Logistic, 8 predictors, n = {n:,}", seconds, f"{job().error.max():.5f}"


def main():
    rows = []
    for size, design in product([(200, 40), (2000, 400)], [(0, False), (0.5, False), (0.5, True)]):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # a fresh peak for each job
            rows.append(pool.submit(search_row, *size, *design).result())
    header = "Search", "CPU time", "Largest error", "Gap", "Peak memory", "BAS"
    print_markdown(header, rows)
    print()
    print_markdown(("All subsets", "CPU time", "Largest error"), map(logistic_row, (200, 2000)))


if __name__ == "__main__":
    main()
