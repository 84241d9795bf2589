import math

import mpmath as mp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import stats

from lib import GPrior, Linear, NormalGammaPrior, NormalPrior, bf, compare, datasets, evidence
from lib.checks import AccuracyError

RNG = np.random.default_rng(0)
X = RNG.normal(size=(12, 3))
Y = X @ [1.0, 0.0, -2.0] + 3 + RNG.normal(size=12)


def exact_terms(design, y, scale, mean):
    """log det C and r'C⁻¹r for C = I + X S² X', in 100 digits."""
    with mp.workdps(100):
        design = mp.matrix(design.tolist())
        cov = mp.eye(len(y)) + design * mp.diag([mp.mpf(s) ** 2 for s in scale]) * design.T
        residual = mp.matrix(y.tolist()) - design * mp.matrix(list(mean))
        return mp.log(mp.det(cov)), (residual.T * mp.lu_solve(cov, residual))[0]


YEARS = np.arange(2000.0, 2012)
HARD_DESIGNS = {
    "ordinary": (X, Y, 2.0, 0.5),
    "more columns than rows": (RNG.normal(size=(4, 9)), Y[:4], 1e6, 0.0),
    "a duplicated column": (X[:, [0, 0, 1]], Y, 1e9, 0.0),
    "powers of years": (np.vander(YEARS, 5), Y, 1.0, 0.0),
    "a huge level": (np.vander(YEARS, 2), Y + 1e11, 1e12, 0.0),
    "a very narrow prior": (X, Y, 1e-12, 3.0),
    "a prior far from the data": (X, Y, 1.0, 1e8),
    "mixed units": (X * [1e-9, 1, 1e9], Y, 1.0, 0.0),
}


@pytest.mark.parametrize("case", HARD_DESIGNS)
def test_marginals_match_the_joint_law_of_the_sample(case):
    design, y, scale, mean = HARD_DESIGNS[case]
    n, p = design.shape
    log_det, square = exact_terms(design, y, [scale] * p, [mean] * p)
    constant = -n / 2 * mp.log(2 * mp.pi) - log_det / 2
    known = Linear(design, sigma=0.5).log_marginal(NormalPrior(scale / 2, mean), y)
    assert known == approx(float(constant + n * mp.log(2) - 2 * square), rel=1e-10)
    for a, b in (2, 3), (0.001, 0.001), (1e9, 1e9):
        with mp.workdps(50):
            shape = mp.mpf(a) + n / 2
            truth = constant + a * mp.log(b) - shape * mp.log(b + square / 2)
            truth += mp.loggamma(shape) - mp.loggamma(a)
        unknown = Linear(design).log_marginal(NormalGammaPrior(a, b, scale, mean), y)
        assert unknown == approx(float(truth), rel=1e-10)


def test_a_polynomial_is_right_or_refused():
    t, y = np.linspace(0, 10, 30), np.sin(np.arange(30))
    with mp.workdps(100):
        powers = np.array([[mp.mpf(value) ** k for k in range(13)] for value in t])
    log_det, square = exact_terms(powers, y, [1] * 13, [0] * 13)
    truth = float(-15 * mp.log(2 * mp.pi) - log_det / 2 - square / 2)
    assert Linear.polynomial(t, 12, 1).log_marginal(NormalPrior(), y) == approx(truth, rel=1e-9)
    with pytest.raises(AccuracyError, match="centre and scale"):
        Linear.polynomial(t, 28, 1).log_marginal(NormalPrior(), y)


def test_normal_posterior_matches_the_textbook_formulas():
    sd, mean = np.array([1.0, 2, 3]), np.array([0.5, 0, -1])
    posterior = Linear(X, 2).posterior(NormalPrior(sd, mean), Y)
    cov = np.linalg.inv(X.T @ X / 4 + np.diag(sd**-2))
    assert posterior.cov == approx(cov)
    assert posterior.mean == approx(cov @ (X.T @ Y / 4 + mean / sd**2))
    assert posterior.predictive(X[:2], noise=False).var() == approx(np.diag(X[:2] @ cov @ X[:2].T))


@pytest.mark.parametrize(
    ("sigma", "prior"), [(0.7, NormalPrior(2, 1)), (None, NormalGammaPrior(2, 3, 0.5, -1))]
)
def test_the_predictive_density_is_a_ratio_of_marginals(sigma, prior):
    before = Linear(X[:-1], sigma, intercept=True).posterior(prior, Y[:-1])
    after = Linear(X, sigma, intercept=True).posterior(prior, Y)
    assert before.predictive(X[-1]).logpdf(Y[-1]) == approx(after.log_m - before.log_m)


def test_g_prior_matches_integration_and_a_nearly_flat_normal_gamma_prior():
    t, g = X[:, 0] + 5, 7.0
    centred = t - t.mean()
    scale = math.sqrt(g / (centred @ centred))

    def log_joint(theta):
        level, slope, sigma = theta[:, :1], theta[:, 1:2], np.exp(theta[:, 2:])
        log_prior = stats.norm.logpdf(slope, 0, sigma * scale)[:, 0]
        return stats.norm.logpdf(Y, level + slope * centred, sigma).sum(axis=1) + log_prior

    posterior = Linear(t).posterior(GPrior(g), Y)
    assert posterior.log_m == approx(evidence(log_joint, [0, 0, 0], 0).log_m, abs=0.01)
    flat = Linear(centred, intercept=True).posterior(
        NormalGammaPrior(1e-12, 1e-12, [1e7, scale]), Y
    )
    ours, theirs = posterior.predictive(9.0), flat.predictive(9 - t.mean())
    assert ours.mean() == approx(theirs.mean())
    # The flat intercept costs one degree of freedom; the sums of squares agree.
    assert ours.args[0] == 11
    assert 11 * ours.args[2] ** 2 == approx(12 * theirs.args[2] ** 2)


def test_a_leading_column_of_ones_is_the_g_priors_intercept():
    with_ones = Linear.polynomial(X[:, 0], 1).posterior(GPrior(), Y)
    without = Linear(X[:, 0]).posterior(GPrior(), Y)
    assert with_ones.log_m == without.log_m
    assert with_ones.predict(2.0) == without.predict(2.0)


def test_maximised_likelihood_on_the_cars():
    cars = datasets.cars()
    line = Linear(cars[["speed"]], intercept=True)
    fit = stats.linregress(cars["speed"], cars["dist"])
    residuals = cars["dist"] - fit.intercept - fit.slope * cars["speed"]
    assert line.least_squares(cars["dist"]) == approx([fit.intercept, fit.slope])
    assert line.dimension == 3
    best = stats.norm.logpdf(residuals, scale=residuals.std(ddof=0)).sum()
    assert line.max_log_likelihood(cars["dist"]) == approx(best)
    known = Linear.polynomial(cars["speed"], 1, sigma=10).max_log_likelihood(cars["dist"])
    assert known == approx(stats.norm.logpdf(residuals, scale=10).sum())


def test_new_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    posterior = Linear(frame[["c", "a"]], 1).posterior(NormalPrior(), Y)
    expected = X[:, [2, 0]] @ posterior.mean
    assert posterior.predict(frame) == approx(expected)
    assert posterior.predict(frame.iloc[3]) == approx(expected[3])
    assert posterior.predict({"a": X[0, 0], "c": X[0, 2]}) == approx(expected[0])
    with pytest.raises(ValueError, match="lacks 'c'"):
        posterior.predict(frame[["a", "b"]])


def test_no_prediction_takes_one_predictor_for_another():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    posterior = Linear(frame).posterior(GPrior(), Y)
    assert posterior.predict(pl.DataFrame(frame.iloc[:, ::-1].to_dict("list"))) == approx(
        posterior.predict(X)
    )
    for make in Linear, lambda column: Linear.polynomial(column, 2):
        both = compare({name: (make(frame[name]), GPrior()) for name in "ab"}, Y)
        assert len(both.predict(frame)) == 12
        for new, message in (frame["a"][:1], "lacks 'b'"), (0.5, "different predictors"):
            with pytest.raises(ValueError, match=message):
                both.predict(new)
    with pytest.raises(ValueError, match="different predictors"):
        compare({j: (Linear(X[:, j]), GPrior()) for j in (0, 1)}, Y).predict(0.5)
    with pytest.raises(ValueError, match="y has no labels"):
        compare({1: (Linear(frame), GPrior()), 2: (Linear(frame[::-1]), GPrior())}, Y)


@pytest.mark.parametrize("intercept", [False, True])
def test_a_factor_has_a_coefficient_for_each_level_whatever_they_are_called(intercept):
    codes = np.arange(12) % 3
    means, indicators = np.bincount(codes, Y) / 4, np.eye(3)[codes]
    for labels in [1, 2, 3], [3, 1, 2], ["b", "c", "a"]:
        groups = pd.Categorical(np.array(labels)[codes])
        model = Linear({"g": groups}, intercept=intercept)
        prior, by_hand = NormalGammaPrior(2, 3), Linear(indicators, intercept=intercept)
        assert model.log_marginal(prior, Y) == approx(by_hand.log_marginal(prior, Y))
        assert model.dimension == 4
        assert model.design({"g": labels}) @ model.least_squares(Y) == approx(means)
        expected = Y.mean() + 5 / 6 * (means - Y.mean())
        assert model.posterior(GPrior(5), Y).predict({"g": labels}) == approx(expected)
        assert bf.regression(groups, Y).log_b10 == approx(
            bf.regression(indicators[:, 1:], Y).log_b10
        )


def test_a_prior_is_matched_by_name():
    model = Linear({"a": X[:, 0], "b": X[:, 1]}, 1)
    for sd in {"b": 3, "a": 1}, pd.Series({"b": 3, "a": 1}):
        assert model.log_marginal(NormalPrior(sd), Y) == model.log_marginal(NormalPrior([1, 3]), Y)


def test_quantiles_match_the_normal_and_t_laws():
    for sigma, prior in (2, NormalPrior(3)), (None, NormalGammaPrior(2, 3)), (None, GPrior(7)):
        posterior = Linear(X, sigma, intercept=True).posterior(prior, Y)
        at_zero = posterior.predictive([0, 0, 0], noise=False)
        assert posterior.estimate["intercept"].interval(0.9) == approx(
            np.ravel(at_zero.interval(0.9))
        )
        assert posterior.estimate.median.values() == approx(posterior.mean.tolist())


@pytest.mark.parametrize("scale", [1, 0.05])
def test_zellner_siow_estimates_against_the_cauchy_prior_on_a_grid(scale):
    t, y = X[:, 0] - X[:, 0].mean(), Y - Y.mean()
    slope, sigma = np.linspace(-12, 12, 24001)[:, None], np.geomspace(0.5, 40, 120)
    squares = y @ y - 2 * slope * (t @ y) + slope**2 * (t @ t)
    joint = np.exp(-squares / 2 / sigma**2) / sigma**11
    joint *= stats.cauchy.pdf(slope, 0, scale * sigma / t.std())
    joint /= joint.sum()
    cdf = np.cumsum(joint.sum(axis=1)) - joint.sum(axis=1) / 2
    levels = [0.025, 0.5, 0.975]
    truth = np.interp(levels, cdf, slope[:, 0])
    factor = bf.regression(X[:, 0], Y, scale=scale)
    for estimate in factor.estimate, Linear(X[:, 0]).posterior(GPrior(scale=scale), Y).estimate:
        assert estimate["x1"].quantile(levels) == approx(truth, abs=2e-5)
    signal = (slope / sigma) ** 2 * t.var()
    share = bf.regression_from_r2(np.corrcoef(t, y)[0, 1] ** 2, 12, 1, scale=scale).estimate
    assert joint[signal / (1 + signal) < share.quantile(0.9)].sum() == approx(0.9, abs=1e-3)


def test_the_scale_matches_bayesfactor_and_can_be_varied():
    cars = datasets.cars()
    factor = bf.regression("dist ~ speed", cars, scale=2**0.5 / 4)
    assert factor.log_b10 == approx(21.9721715, abs=1e-4)  # regressionBF(dist ~ speed, cars)
    varied = bf.regression(cars["speed"], cars["dist"], scale=[1, 2**0.5 / 4])
    assert varied[1].estimate["speed"].median == approx(factor.estimate["speed"].median)
    assert (factor / varied[0]).log_b10 == approx(factor.log_b10 - varied.log_b10[0])
    assert "H1" in str(bf.sensitivity(bf.regression, cars["speed"], cars["dist"]))
    assert "H1" in str(bf.sensitivity(bf.regression_from_r2, 0.3, 50, 2, g=50))


def test_a_model_keeps_its_own_copy_of_the_predictors():
    design = X.copy()
    model = Linear(design, 1)
    design[:] = 0
    assert model.design() == approx(X)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Linear(X, sigma=0), "sigma is 0"),
        (lambda: NormalPrior(math.inf), "sd is inf"),
        (lambda: NormalGammaPrior(0, 0), "shape is 0"),
        (lambda: GPrior(-1), "g is -1"),
        (lambda: Linear(X).posterior(NormalPrior(), Y), "known sigma"),
        (lambda: Linear(X, 1).posterior(GPrior(5), Y), "leave sigma out"),
        (lambda: Linear(X, 1).posterior(stats.norm(), Y), "takes a NormalPrior"),
        (lambda: Linear(X, 1).posterior(NormalPrior([1, 2]), Y), "2 values"),
        (lambda: Linear(X, 1).posterior(NormalPrior(), Y[1:]), "11 values but X has 12"),
        (lambda: Linear(X[:, [0, 1, 0]]).least_squares(Y), "'x3' is collinear with 'x1'"),
        (lambda: Linear(X[:2]).least_squares(Y[:2]), "too few"),
        (lambda: Linear(X[:3]).max_log_likelihood(Y[:3]), "no maximum"),
        (lambda: Linear(X).posterior(GPrior(), Y).cov, "fix g"),
        (lambda: Linear.polynomial(Y, 1.5), "degree is 1.5"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_features_get_new_columns_in_the_order_of_the_fitted_ones():
    model = Linear({"a": [1, 2], "b": [3, 5]}, features=lambda X: np.subtract(*X.values()))
    assert model.design({"b": [1], "a": [7]}).item() == 6
