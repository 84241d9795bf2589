import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import softmax

from lib import AccuracyError, GPrior, all_subsets, bf, datasets, search_subsets
from lib.models.linear.least_squares import correlations
from lib.models.linear.priors import against_intercept
from lib.models.linear.table import as_table
from lib.selection._enumeration.lookup import Lookup
from lib.selection._search.regressions import block_given, every_subset, window_given

RNG = np.random.default_rng(0)
Z, NOISE = RNG.normal(size=(100, 10)), RNG.normal(size=100)
TWINS = np.column_stack([Z[:, 0] + 0.01 * Z[:, 1], Z[:, 0], Z[:, 2:]])
YEARS = pd.DataFrame(Z[:, :5], columns=["year", *"abcd"])
YEARS = YEARS.eval("y = a + b + c + d + year * (1 + a / 4) + @NOISE \n year = year + 2010")
CASES = {
    "crime": ("y ~ .", datasets.uscrime(logs=True), {}),
    "factors and margins": (
        "bwt ~ (age + C(race) + smoke)**2 + lwt + C(ftv) + ht",
        datasets.birth_weight(),
        {"always": "ht", "model_prior": "beta-binomial", "g": 20},
    ),
    "slopes that cancel": ("y ~ year * (a + b + c + d) + I(year**2)", YEARS, {}),
    "one decisive predictor": (Z[:, 0], Z[:, 0] + NOISE, {}),
    "two decisive predictors": (Z[:, :2], Z[:, 0] + Z[:, 1] + NOISE, {}),
    "either twin": (TWINS, 3 * Z[:, 0] + NOISE, {"scale": 0.5}),
    "only both twins": (TWINS, 0.6 * Z[:, 1] + NOISE, {"model_prior": 0.001}),
}


def check_against_enumeration(case, seed, tolerance):
    X, y, options = CASES[case]
    exact = all_subsets(X, y, **options)
    found = search_subsets(X, y, **options, tolerance=tolerance, rng=seed, progress=False)
    assert (abs(found.inclusion - exact.inclusion) <= 4.5 * found.error).all()
    assert found.error.max() <= tolerance
    return found, exact


@pytest.mark.parametrize("case", CASES)
def test_against_enumeration(case):
    found, exact = check_against_enumeration(case, 1, 0.01)
    assert found.size_probs == approx(exact.size_probs, abs=0.04)
    assert found.best(1)[0].log_b10 == approx(exact.best(1)[0].log_b10)
    X, y, _ = CASES[case]
    rows, y = (y, y[X.split()[0]]) if isinstance(X, str) else (X, y)
    assert found.predict(rows) == approx(exact.predict(rows), abs=0.02 * y.std())


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_errors_are_honest_on_many_seeds(case):
    for seed in range(10):
        check_against_enumeration(case, seed, 0.002)


@pytest.mark.parametrize(
    "seeds", [[0, 128, 162, 245], pytest.param(range(250), marks=pytest.mark.slow)]
)
def test_errors_cover_on_random_problems_even_where_the_chains_hardly_move(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        p = rng.integers(1, 14)
        n = rng.choice([p + 3, 40, 1000])
        X = rng.normal(size=(n, p)) + rng.choice([0, 1, 10]) * rng.normal(size=(n, 1))
        slopes = rng.normal(size=p) * (rng.random(p) < rng.choice([0.2, 1]))
        y = X @ (slopes * rng.choice([0.1, 1, 10])) + rng.normal(size=n)
        model_prior = ["uniform", "beta-binomial", 0.01, 0.99][seed % 4]
        exact = all_subsets(X, y, model_prior=model_prior)
        found = search_subsets(X, y, model_prior=model_prior, tolerance=0.004, rng=seed)
        assert (abs(found.inclusion - exact.inclusion) < 4.5 * found.error).all()


def test_chains_jump_between_modes_that_no_block_joins():
    X = np.column_stack([Z[:, :7], Z[:, :7].sum(axis=1) + 0.01 * Z[:, 7]])  # all eight, or none
    y = 0.9 * Z[:, 7] + NOISE
    exact = all_subsets(X, y, model_prior=0.2).inclusion
    found = search_subsets(X, y, model_prior=0.2, tolerance=0.03, rng=0)
    assert 0.1 < exact.min() < 0.9 and (abs(found.inclusion - exact) < 4 * found.error).all()


def test_a_block_within_a_window_agrees_with_least_squares():
    data = correlations(as_table(Z + Z[:, :1]), NOISE)
    held, window = np.random.default_rng(1).random((4, 10)) < 0.6, np.array([7, 1, 2, 3, 9, 0])
    held[:, [1, 2, 3]] = False
    windows = window_given(data.matrix, window, held & ~np.isin(np.arange(10), window))
    blocks = block_given(windows, np.array([1, 2, 3]), held[:, window])
    slopes, unexplained = every_subset(blocks, [2, 1])
    for chain, subset in np.ndindex(4, 4):
        held[chain, [1, 2, 3]] = subset & 1, subset & 1, subset & 2
        X, y = data.columns[:, :-1] * held[chain], data.columns[:, -1]
        fit = np.linalg.lstsq(X, y)[0]
        assert slopes[:, subset, chain] == approx(fit[1:4], abs=1e-12)
        assert unexplained[subset, chain] == approx(((y - X @ fit) ** 2).sum())


@pytest.mark.parametrize("n", [12, 2000, 10**6])
def test_the_table_of_bayes_factors(n):
    unexplained, sizes = 1 / (1 + np.geomspace(1e-8, 1e8, 60)), np.arange(60) % 10 + 1
    exact, _ = against_intercept(GPrior(), unexplained, n, sizes)
    assert Lookup(GPrior(), n, 10)(unexplained, sizes) == approx(exact, abs=1e-9, rel=1e-10)
    assert Lookup(GPrior(), n, 10, rough=True)(unexplained, sizes) == approx(exact, abs=3e-5, rel=0)


def test_the_table_follows_the_sharp_bend_under_a_narrow_prior():
    prior, unexplained, sizes = GPrior(scale=1e-3), np.linspace(0.5, 1, 200), np.full(200, 25)
    exact, _ = against_intercept(prior, unexplained, 200, sizes)
    assert Lookup(prior, 200, 25)(unexplained, sizes) == approx(exact, abs=1e-9, rel=1e-9)


def test_more_predictors_than_rows():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(7, 8))
    y = X[:, 0] + 0.5 * rng.normal(size=7)
    held = np.arange(256)[:, None] >> np.arange(8) & 1 == 1
    held = held[held.sum(axis=1) <= 5]
    probs = softmax([bf.regression(X[:, own], y, g=7).log_b10 if own.any() else 0 for own in held])
    found = search_subsets(X, y, g=7, tolerance=0.01, rng=0)
    assert (abs(found.inclusion - probs @ held) < 4 * found.error).all()


def test_a_rare_visit_to_a_model_that_all_but_interpolates_is_no_fault():
    X, y = np.split(np.random.default_rng(3).normal(size=(12, 41)), [40], axis=1)
    assert search_subsets(X, y, tolerance=0.02, rng=0).size_probs.argmax() == 10


def test_bad_input():
    with pytest.raises(ValueError, match="'copy' is collinear with '0'"):
        search_subsets(pd.DataFrame(Z[:5]).assign(copy=Z[:5, 0]), NOISE[:5])
    with pytest.raises(AccuracyError, match="centre numbers"):
        search_subsets("y ~ a * t", {"y": NOISE, "a": Z[:, 0] > 0, "t": 1e6 + Z[:, 1]})
    with pytest.raises(AccuracyError, match="y is not among the predictors"):
        search_subsets(Z[:9], Z[:9, 0], rng=0)
