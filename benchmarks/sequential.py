"""CPU time of the sequential tests' exact recursions, each from a fresh test."""

import time

import numpy as np
from scipy import stats

from lib import NormalMean, Proportion, bayes_sequential_test, confidence_sequence, e_test, sprt

COIN, NORMAL, FLAT = Proportion(1), NormalMean(1), stats.beta(1, 1)
OUTCOMES = np.random.default_rng(0).random(10**6) < 0.02
JOBS = {
    "SPRT's errors, rates 0.5 and 0.6": lambda: sprt(COIN, 0.5, 0.6).errors,
    "... 0.5 and 0.52": lambda: sprt(COIN, 0.5, 0.52).errors,
    "... 0.020 and 0.023": lambda: sprt(COIN, 0.02, 0.023).errors,
    "... 0.5 and 0.505": lambda: sprt(COIN, 0.5, 0.505).errors,
    "... 1e-9 and 2e-9": lambda: sprt(COIN, 1e-9, 2e-9).errors,
    "... means 0.5 σ apart": lambda: sprt(NORMAL, 0, 0.5).errors,
    "... 0.01 σ apart": lambda: sprt(NORMAL, 0, 0.01).errors,
    "Bayes test, rates, 12,000 steps": lambda: bayes_sequential_test(
        COIN, 0.5, 0.52, cost=5e-5, max_n=12_000
    ),
    "... means, 1,000 steps": lambda: bayes_sequential_test(NORMAL, 0, 0.2, cost=1e-4, max_n=1000),
    "e-test's size, rate, 12,000 steps": lambda: e_test(COIN, 0.5, prior=FLAT, max_n=12_000).size,
    "... mean, 1,000 steps": lambda: e_test(NORMAL, 0, prior=stats.norm(), max_n=1000).size,
    "... mean, 10,000 steps": lambda: e_test(NORMAL, 0, prior=stats.norm(), max_n=10**4).size,
    "Confidence sequence, 10^6 outcomes": lambda: confidence_sequence(COIN, OUTCOMES, prior=FLAT),
}

if __name__ == "__main__":
    for name, job in JOBS.items():
        start = time.process_time()
        job()
        print(f"{name}: {time.process_time() - start:.3g} s")
