import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logsumexp

from lib import all_subsets, datasets

RNG = np.random.default_rng(0)
X = RNG.normal(size=(16, 2)) @ [[1, 0.6], [0, 0.8]] + [5, 0]
CASES = {
    "logistic": ("logistic", 1.0 * (RNG.random(16) < expit(X[:, 0] - 5))),
    "separated": ("logistic", 1.0 * (X[:, 1] > 0)),
    "one success": ("logistic", 1.0 * (np.arange(16) == 3)),
    "counts": ("poisson", RNG.poisson(np.exp(X[:, 1] / 2))),
    "two events": ("poisson", 1.0 * (np.arange(16) < 2)),
}


def on_a_grid(columns, y, family):
    """log m, the mean slopes and the mean response at the first row, by the trapezoid rule."""
    centred = columns - columns.mean(axis=0)
    k, logistic = columns.shape[1], family == "logistic"
    root = np.linalg.cholesky(np.linalg.inv(centred.T @ centred) * 16 * (4 if logistic else 1))
    axes = [np.linspace(-17, 7, 81), *[np.linspace(-5, 5, 55)] * k]
    points = np.array(np.meshgrid(*axes)).reshape(k + 1, -1).T
    slopes = points[:, 1:] @ root.T
    eta = points[:, :1] + slopes @ centred.T
    logs = eta @ y - (np.logaddexp(0, eta) if logistic else np.exp(eta)).sum(axis=1)
    logs += stats.norm.logpdf(points[:, 1:]).sum(axis=1)
    weights = np.exp(logs - logsumexp(logs))
    log_m = logsumexp(logs) + sum(np.log(axis[1] - axis[0]) for axis in axes)
    return log_m, weights @ slopes, weights @ (expit if logistic else np.exp)(eta[:, 0])


@pytest.mark.parametrize("case", CASES)
def test_against_integration_on_a_grid(case):
    family, y = CASES[case]
    result, subsets = all_subsets(X, y, family=family), [[], [0], [1], [0, 1]]
    log_m, slopes, means = zip(*(on_a_grid(X[:, own], y, family) for own in subsets), strict=True)
    for own, truth in zip(subsets, log_m, strict=True):
        model = result.model([f"x{j + 1}" for j in own])
        assert model.log_b10 == approx(truth - log_m[0], abs=4 * model.error + 1e-5)
        assert model.error < 0.01
    probs = np.exp(log_m - logsumexp(log_m))
    assert (abs(result.inclusion - (probs[1:3] + probs[3])) < 4 * result.error).all()
    assert result.error.max() < 1e-3
    expected = probs[1:3] * np.ravel(slopes[1:3]) + probs[3] * slopes[3]
    assert result.coefficients.tolist() == approx(expected, abs=0.01)
    assert result.predict(X[:1]) == approx(probs @ means, rel=0.01)
    assert result.inclusion_bayes_factor("x1").p1() == approx(result.inclusion["x1"])


def test_large_counts_reach_their_limit():
    x = np.repeat([0.0, 1.0], 50)
    y = np.where(x, 1_000_500, 1_000_000)
    slope, variance = np.log(1.0005), 1 / y[:50].sum() + 1 / y[50:].sum()
    limit = stats.norm.logpdf(slope, 0, 2) - stats.norm.logpdf(slope, 0, variance**0.5)
    assert all_subsets(x, y, family="poisson").model("x1").log_b10 == approx(limit, abs=1e-4)


def test_overdispersed_counts_are_refused_or_allowed_for():
    rng = np.random.default_rng(1)
    table, group = rng.normal(size=(120, 3)), np.arange(120) % 2
    y = 5 * rng.poisson(8 + 4 * group)  # five times as variable as Poisson counts
    with pytest.raises(ValueError, match='overdispersed.*dispersion="estimate"'):
        all_subsets(table, y, family="poisson")
    assert "dispersion" not in str(all_subsets(table, y, family="poisson", dispersion=1))

    pearson = sum(own.var() * 60 / own.mean() for own in (y[::2], y[1::2])) / 118
    estimated = all_subsets(group, y, family="poisson", dispersion="estimate")
    assert f"dispersion {pearson:.3g}" in str(estimated)

    table[:, 0] = group
    scaled = all_subsets(table, y, family="poisson", dispersion=5)
    plain = all_subsets(table, y / 5, family="poisson")
    assert scaled.log_probs == approx(plain.log_probs)
    assert scaled.predict(table[:2]) == approx(5 * plain.predict(table[:2]))
    assert scaled.intercept == approx(plain.intercept + np.log(5))


def test_rare_poisson_counts_are_not_taken_for_overdispersed():
    x = np.linspace(-3, 3, 100)
    y = np.random.default_rng(0).poisson(np.exp(2 * x - 3))
    y[5] = 1  # where the mean is 0.0002, which makes Pearson's statistic huge
    assert all_subsets(x, y, family="poisson").inclusion["x1"] == approx(1)


def test_the_coding_of_factors_and_of_the_response_changes_nothing():
    births = datasets.birth_weight()
    result = all_subsets("low ~ lwt + C(race) * smoke", births, family="logistic", always="lwt")
    recoded = births.assign(
        low=np.where(births["low"], "low", "normal"),
        race=pd.Categorical(births["race"], births["race"].unique()[::-1]),
    )
    other = all_subsets("low ~ lwt + race * smoke", recoded, family="binomial", always="lwt")
    assert other.inclusion.tolist() == approx(result.inclusion.tolist(), abs=2e-3)
    assert other.predict(recoded[:5]) == approx(1 - result.predict(births[:5]), abs=2e-3)
    assert "for y = 'normal'" in str(other)


@pytest.mark.parametrize(
    ("table", "y", "family", "message"),
    [
        (X, np.arange(16) % 2 + 1, "logistic", "y holds 2"),
        (X, list("abcd") * 4, "logistic", "give two"),
        (X, np.arange(16) / 2, "poisson", "y holds 0.5"),
        (X, np.zeros(16), "poisson", "y is constant"),
        (np.ones((40, 17)), np.ones(40), "poisson", "from 1 to 16"),
    ],
)
def test_bad_input(table, y, family, message):
    with pytest.raises(ValueError, match=message):
        all_subsets(table, y, family=family)
