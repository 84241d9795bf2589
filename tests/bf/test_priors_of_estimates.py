"""The prior beside each estimate, against draws from the model that the test assumes."""

import numpy as np
import pytest
from anova_truth import design
from scipy import integrate, stats

from lib import bf

DATA = design(a=2, b=3, r=4, drop=0.1).assign(z=lambda d: 100 * (d.x + np.sin(d.index)))
X = (DATA[["x", "z"]] - DATA[["x", "z"]].mean()).to_numpy()
N, DRAWS = len(DATA), 40_000


def normals(rng, width, scale):
    """Rows of N(0, g I), for g ~ InverseGamma(1/2, scale² / 2)."""
    g = stats.invgamma(0.5, scale=scale**2 / 2).rvs((DRAWS, 1), random_state=rng)
    return np.sqrt(g) * rng.normal(size=(DRAWS, width))


def slopes(standard):
    return standard @ np.linalg.cholesky(np.linalg.inv(X.T @ X)).T


def assert_follows(draws, prior):
    levels = np.array([0.05, 0.25, 0.6, 0.9])
    points = np.quantile(draws, levels)
    assert prior.cdf(points) == pytest.approx(levels, abs=0.01)
    assert integrate.quad(prior.pdf, *points[1:3])[0] == pytest.approx(0.35, abs=0.01)


@pytest.mark.parametrize("options", [{"scale": 0.4}, {"g": 9}])
def test_regression(options):
    rng = np.random.default_rng(0)
    beta = slopes(
        3 * rng.normal(size=(DRAWS, 2)) if "g" in options else normals(rng, 2, 0.4 * N**0.5)
    )
    estimate = bf.regression("y ~ x + z", DATA, **options).estimate
    for effect, draws in zip(estimate.values(), beta.T, strict=True):
        assert_follows(effect.prior.sigma * draws, effect.prior)
    odds = np.mean((beta @ X.T) ** 2, axis=1)
    assert_follows(odds / (1 + odds), bf.regression_from_r2(0.3, N, 2, **options).estimate.prior)


def test_analysis_of_variance():
    rng = np.random.default_rng(0)
    result = bf.anova("y ~ a * b + x + z", DATA, scale=0.8, covariate_scale=0.2)
    levels, cells = normals(rng, 3, 0.8), normals(rng, 6, 0.8).reshape(-1, 2, 3)
    for axis in 1, 2:
        cells = cells - cells.mean(axis, keepdims=True)
    for effect, draws in [
        (result.estimate["b[b1]"], levels[:, 1] - levels.mean(axis=1)),
        (result.estimate["a[a0]:b[b2]"], cells[:, 0, 2]),
        (result.estimate["z"], slopes(normals(rng, 2, 0.2 * N**0.5))[:, 1]),
        (result.pairwise("b")["b0 - b1"].estimate, levels[:, 0] - levels[:, 1]),
    ]:
        assert_follows(effect.prior.sigma * draws, effect.prior)
    assert result.estimate["mean"].prior is None


@pytest.mark.parametrize("test", [bf.regression, bf.anova])
def test_sigma_is_that_of_the_errors(test):
    x, errors = np.random.default_rng(0).normal(size=(2, 2000))
    prior = test("y ~ x", {"x": x, "y": 50 * x + 7 * errors}).estimate["x"].prior
    assert prior.sigma == pytest.approx(7 * errors.std(), rel=0.002)
