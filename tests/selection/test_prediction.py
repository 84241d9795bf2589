"""Leave-one-out agrees with refitting and with exact arithmetic, and stacking with its optimum."""

import pickle

import mpmath as mp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import integrate, optimize, stats

import lib
from lib import (
    AccuracyError,
    GPrior,
    Linear,
    NormalGammaPrior,
    NormalPrior,
    leave_one_out,
    log_marginal,
    point,
    stacking,
)

RNG = np.random.default_rng(9)
X = RNG.normal(size=(9, 2))
Y = 3 + X @ [1, -2] + RNG.normal(size=9)
LONE = np.column_stack([X, np.eye(9)[4]])  # only row 4 bears on the last coefficient
WILD = Y + 1e3 * np.eye(9)[2]
COUNTS, TIMES = [3, 0, 7, 2, 2], [0.3, 2.5, 0.01, 1.2, 0.7]


@pytest.mark.parametrize(
    ("model", "prior", "x"),
    [
        (lib.NormalMean(5, 2), stats.norm(1, 3), TIMES),
        (lib.NormalMean(5, 2), stats.norm(1, 1e-9), TIMES),
        (lib.NormalMean(5), point(0.5), TIMES),
        (lib.Proportion(4), stats.beta(0.5, 3), [1, 0, 0, 0]),
        (lib.Proportion(4), stats.uniform(), [True, True, False, True]),
        (lib.PoissonRate(5), stats.gamma(2, scale=3), COUNTS),
        (lib.PoissonRate(3), stats.gamma(0.1, scale=3), [0, 0, 4]),
        (lib.PoissonRate(5), point(2), COUNTS),
        (lib.ExponentialRate(5), stats.gamma(2, scale=3), TIMES),
        (lib.ExponentialRate(3), stats.gamma(2), [1, 1e20, 2]),
        (lib.UniformBound(5), stats.pareto(2, scale=0.5), TIMES),
        (lib.UniformBound(3), stats.pareto(2, scale=0.5), [2, 2, 1]),
    ],
)
def test_one_parameter_scores_are_ratios_of_evidences(model, prior, x):
    fewer, whole = model.with_n(len(x) - 1), log_marginal(model, prior, x)
    refits = [whole - log_marginal(fewer, prior, np.delete(x, i)) for i in range(len(x))]
    result = leave_one_out(model, prior, x)
    assert result.pointwise == approx(refits, rel=1e-10)
    assert result.elpd == approx(sum(refits))
    assert result.standard_error == approx(len(x) * stats.sem(refits))


def test_huge_counts_keep_their_digits():
    x = [10**12, 10**12 + 10**6, 10**12 - 10**5]
    with mp.workdps(50):
        a, b = mp.mpf(2 + x[1] + x[2]), 2 + mp.mpf(10) ** -12
        ways = mp.loggamma(a + x[0]) - mp.loggamma(a) - mp.loggamma(x[0] + 1)
        exact = float(ways + a * mp.log(b / (b + 1)) - x[0] * mp.log(b + 1))
    scores = leave_one_out(lib.PoissonRate(3), stats.gamma(2, scale=1e12), x).pointwise
    assert scores[0] == approx(exact, rel=1e-9)


def exact_log_m(columns, y, prior):
    """From the n × n covariance of y, with σ = 1 if it is known."""
    known, n = isinstance(prior, NormalPrior), len(y)
    design = mp.matrix(columns.tolist())
    cov = mp.eye(n) + design * design.T * mp.mpf(prior.sd if known else prior.scale) ** 2
    e = mp.matrix(y.tolist()) - design * mp.ones(design.cols, 1) * prior.mean
    half_q = (e.T * mp.lu_solve(cov, e))[0] / 2
    rest = -(n * mp.log(2 * mp.pi) + mp.log(mp.det(cov))) / 2
    if known:
        return rest - half_q
    shape = prior.shape + mp.mpf(n) / 2  # the prior's own constant cancels in a ratio
    return rest + mp.loggamma(shape) - shape * mp.log(prior.rate + half_q)


@pytest.mark.parametrize(
    ("columns", "y", "prior"),
    [
        (X, Y, NormalPrior(2, mean=1)),
        (X, Y, NormalGammaPrior(2, 3, scale=2, mean=1)),
        (LONE, Y, NormalPrior(1e9)),
        (LONE, Y, NormalGammaPrior(1, 1, scale=1e7)),
        (X, Y + 1e9 * np.eye(9)[2], NormalGammaPrior(1, 1, scale=1e-3)),
        (X.T, Y[:2], NormalPrior(1e5)),
        (np.vander(X[:, 0] + 20, 4), Y, NormalPrior(1e3)),
    ],
)
def test_linear_scores_match_exact_arithmetic(columns, y, prior):
    with mp.workdps(60):
        whole = exact_log_m(columns, y, prior)
        exact = [
            float(whole - exact_log_m(np.delete(columns, i, 0), np.delete(y, i), prior))
            for i in range(len(y))
        ]
    model = Linear(columns, 1 if isinstance(prior, NormalPrior) else None)
    assert leave_one_out(model, prior, y).pointwise == approx(exact, rel=1e-9)


def g_prior_log_m(columns, y, rows, g):
    """The evidence of some rows, as that of their contrasts, under the prior of all the rows."""
    basis = np.linalg.qr(columns - columns.mean(axis=0))[0][rows]
    k = len(rows) - 1
    contrasts = np.linalg.qr(np.ones((k + 1, 1)), mode="complete")[0][:, 1:].T
    axes, sizes, _ = np.linalg.svd(contrasts @ basis)
    variances = 1 + g * np.append(sizes**2, np.zeros(k - len(sizes)))
    q = ((axes.T @ contrasts @ y[rows]) ** 2 / variances).sum()
    return (
        float(mp.loggamma(k / 2))
        - (k * np.log(np.pi * q) + np.log(variances).sum() + np.log(k + 1)) / 2
    )


@pytest.mark.parametrize("prior", [GPrior(9), GPrior(), GPrior(scale=0.3)], ids=str)
@pytest.mark.parametrize(("columns", "y"), [(X, Y), (X[:, :1], Y), (LONE, Y), (X, WILD)])
def test_g_priors_match_an_integral_over_g(columns, y, prior):
    def log_m(rows):
        if prior.g:
            return g_prior_log_m(columns, y, rows, prior.g)
        log_g = np.linspace(-8, 40, 200)
        density = stats.invgamma.pdf(np.exp(log_g), 0.5, scale=9 * prior.scale**2 / 2)
        logs = [g_prior_log_m(columns, y, rows, g) for g in np.exp(log_g)]
        return np.log(integrate.trapezoid(np.exp(logs + log_g) * density, log_g))

    scores = leave_one_out(Linear(columns), prior, y).pointwise
    for i in 2, 4:
        expected = log_m(np.arange(9)) - log_m(np.delete(np.arange(9), i))
        assert scores[i] == approx(expected, rel=1e-8)


def test_a_g_prior_without_slopes_gives_students_prediction():
    scale = Y[1:].std(ddof=1) * np.sqrt(1 + 1 / 8)
    scores = leave_one_out(Linear.polynomial(X[:, 0], 0), GPrior(), Y).pointwise
    assert scores[0] == approx(stats.t.logpdf(Y[0], 7, Y[1:].mean(), scale), rel=1e-10)


def test_rows_are_paired_by_label_and_scores_follow_the_response():
    frame = pd.DataFrame({"a": X[:, 0], "kind": list("uvw") * 3, "y": Y}, index=list("abcdefghi"))
    mixed = frame.sample(frac=1, random_state=0)
    for prior in GPrior(), NormalGammaPrior(1, 1):
        plain = leave_one_out(Linear(frame[["a", "kind"]]), prior, frame["y"]).pointwise
        moved = leave_one_out(Linear(mixed[["a", "kind"]]), prior, frame["y"]).pointwise
        pd.testing.assert_series_equal(plain, moved)
    other = leave_one_out(Linear(mixed["a"]), GPrior(), mixed["y"])
    by_scores = stacking({1: plain, 2: other})
    models = {1: (Linear(frame[["a", "kind"]]), prior), 2: (Linear(mixed["a"]), GPrior())}
    assert str(by_scores) == str(stacking(models, frame["y"]))
    assert str(pickle.loads(pickle.dumps(by_scores))) == str(by_scores)
    with pytest.raises(ValueError, match="row labels"):
        stacking(models, Y)
    assert leave_one_out(Linear(frame["a"]), GPrior(), pl.Series(Y)).elpd == approx(other.elpd)


def test_two_weights_solve_the_score_equation_and_predict():
    y = X[:, 0] + X[:, 1]
    models = {k: (Linear({k: X[:, j]}, 0.5), NormalPrior()) for j, k in enumerate("ab")}
    p, q = (np.exp(leave_one_out(*pair, y).pointwise) for pair in models.values())
    v = optimize.brentq(lambda v: ((p - q) / (v * p + (1 - v) * q)).sum(), 0, 1)
    result, new = stacking(models, y), {"a": [1.0], "b": [-2.0]}
    assert result.weights["a"] == approx(v, abs=1e-8)
    assert result.stacked_elpd == approx(np.log(v * p + (1 - v) * q).sum())
    assert min(result.difference.values()) == approx(-abs(np.log(p / q).sum()))
    assert max(result.standard_error.values()) == approx(9 * stats.sem(np.log(p / q)))
    a, b = (model.posterior(prior, y).predictive(new) for model, prior in models.values())
    assert result.predict(new) == approx(v * a.mean() + (1 - v) * b.mean())
    assert result.predictive(new).cdf(0) == approx((v * a.cdf(0) + (1 - v) * b.cdf(0))[0])


@pytest.mark.parametrize("spread", [1e-6, 0.01, 1, 1000])
@pytest.mark.parametrize("shape", [(2, 2), (3, 2000), (40, 5), (30, 300)])
def test_no_model_could_improve_the_stack(shape, spread):
    scores = spread * np.random.default_rng(0).standard_t(2, size=shape) - 2000
    result = stacking(dict(enumerate([*scores, scores[0]])))
    v = np.array(result.weights.values())
    densities = np.exp([*scores, scores[0]] - scores.max(axis=0))
    assert v.min() >= 0 and v.sum() == approx(1)
    assert (densities / (v @ densities)).mean(axis=1).max() < 1 + 1e-9


def test_a_model_that_alone_explains_one_case_gets_its_share():
    scores = np.where(np.arange(10_000) == 0, [[-900.0], [0]], [[0], [-900.0]])
    assert stacking(dict(enumerate(scores))).weights[1] == approx(1e-4)


COIN, NORMAL = lib.Proportion(3), lib.NormalMean(3)
CUT = lib.restrict(stats.norm(), lib.theta > 0)
SPIKED = lib.mixture([(0.5, stats.norm()), (0.5, point(0))])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: leave_one_out(NORMAL, stats.cauchy(), [1, 2, 3]), "not conjugate"),
        (lambda: leave_one_out(NORMAL, CUT, [1, 2, 3]), "not conjugate"),
        (lambda: leave_one_out(NORMAL, SPIKED, [1, 2, 3]), "not conjugate"),
        (lambda: leave_one_out(lib.NormalEffect(3), stats.norm(), [1, 2, 3]), "ArviZ"),
        (lambda: leave_one_out(lib.NormalMean(1), stats.norm(), [1]), "two or more"),
        (lambda: leave_one_out(COIN, point(1), [1, 0, 1]), "position 1"),
        (lambda: leave_one_out(COIN, stats.uniform(), [1, 2, 1]), "zeros and ones"),
        (lambda: leave_one_out(Linear(X), GPrior(), Y + 1e12 * np.eye(9)[2]), "wild value"),
        (lambda: leave_one_out(Linear(X[:, [0, 0]], 1), NormalPrior(1e10), Y), "collinear"),
        (lambda: stacking({1: (COIN, point(0.5)), 2: (NORMAL, point(0))}, [1, 0, 1]), "discrete"),
        (lambda: stacking({1: (COIN, point(0.5))}), "x is missing"),
        (lambda: stacking({1: [-1, -2], 2: [-1, -2, -3]}), "same sample"),
        (lambda: stacking({1: [-1, np.nan]}), r"models\[1\]"),
        (lambda: stacking({1: [-1, -2]}).predict(0), "only linear models"),
        (lambda: stacking({}), "dict with entries"),
    ],
)
def test_refusals_name_the_cause(call, words):
    with pytest.raises((TypeError, ValueError, AccuracyError), match=words):
        call()


def test_a_g_prior_takes_timestamps_and_other_large_offsets():
    t, y = np.round(8 * X[:, 0]), np.round(8 * Y)
    shifted = leave_one_out(Linear(t + 1.7e12), GPrior(), y + 1e12).pointwise
    assert shifted == approx(leave_one_out(Linear(t), GPrior(), y).pointwise, rel=1e-9)
