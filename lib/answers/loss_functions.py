"""Answer checks for the chapter on losses and Bayes tests."""

import math

import numpy as np
from scipy import stats

from lib import Loss, NormalMean, PoissonRate, Problem, Proportion, datasets, mixture, point, theta
from lib.display import Answer, Answers, require
from lib.models import Model

check = Answers()

_SWAPPED = "You swapped the costs: a0 is the cost of rejecting a true H0."
_MAIZE_SIGMA = 5
_MAIZE_PRIOR_SD = 2


def _two_points(model: Model, theta0: float, theta1: float, w0: float = 0.5) -> Problem:
    prior = mixture([(w0, point(theta0)), (1 - w0, point(theta1))])
    return Problem(model, h0=theta == theta0, h1=theta == theta1, prior=prior)


@check.add("ex-threshold", a0=range(2, 13), a1=range(1, 10), p0=np.arange(1, 20) / 20)
def _threshold(a0: int = 5, a1: int = 2, p0: float = 0.3) -> Answer:
    threshold, swapped = Loss(a0, a1).threshold, Loss(a1, a0).threshold
    require(0.01 < abs(p0 - threshold) < 0.25 and p0 != 0.5, "it is near the threshold, not tied")
    rejecting, accepting = a0 * p0, a1 * (1 - p0)
    risk, other = sorted([rejecting, accepting])
    slips = {
        _SWAPPED: (swapped, min(a1 * p0, a0 * (1 - p0))),
        "The threshold has a1 on top: a larger a0 must lower it.": (
            swapped,
            rejecting if p0 <= swapped else accepting,
        ),
        "a1/a0 is the threshold for the odds of H0, not for its probability.": (a1 / a0, risk),
        "The threshold is right, but that is the risk of the other decision.": (threshold, other),
    }
    return Answer((threshold, risk), slips)


@check.add(
    "ex-screening",
    ill=[0.005, 0.01, 0.02, 0.03, 0.04, 0.05],
    found=[0.7, 0.75, 0.8, 0.85, 0.9, 0.95],
    false=[0.02, 0.03, 0.04, 0.05, 0.08, 0.1],
)
def _screening(ill: float = 0.02, found: float = 0.85, false: float = 0.05) -> Answer:
    def odds(w0: float) -> tuple[float, ...]:
        problem = _two_points(Proportion(1), false, found, w0)
        return tuple(math.exp(problem.posterior(stat=result).log_odds) for result in (1, 0))

    positive, negative = odds(1 - ill)
    require(positive > 1.1, "most patients with a positive result are healthy")
    slips = {
        "Those are the limits for a0/a1; the question asks for a1/a0.": (
            1 / negative,
            1 / positive,
        ),
        "You left out the prior: the disease is rare.": odds(0.5),
    }
    return Answer((positive, negative), slips)


@check.add(
    "ex-two-means",
    shift=[2, 3, 4, 5],
    sigma=[2, 3, 4, 5, 6],
    w0=[0.8, 0.85, 0.9, 0.95],
    a1=[2, 3, 4, 5, 8, 10],
    n=[6, 8, 10, 12, 16, 20],
)
def _two_means(shift: int = 2, sigma: int = 3, w0: float = 0.9, a1: int = 4, n: int = 12) -> Answer:
    def cutoff(sigma: float = sigma, w0: float = w0, a0: float = 1, a1: float = a1) -> float:
        return _two_points(NormalMean(n, sigma), 0, shift, w0).bayes_test(Loss(a0, a1)).cutoff

    right = cutoff()
    require(0.05 < abs(right / shift - 0.5) < 0.4, "the cutoff is off centre, between the means")
    slips = {
        _SWAPPED: cutoff(a0=a1, a1=1),
        "The formula needs the variance, not the standard deviation.": cutoff(sigma=sigma**0.5),
        "You left out the prior weights.": cutoff(w0=0.5),
        "That is the midpoint; the costs and weights move the cutoff.": shift / 2,
        "The shift from the midpoint has the wrong sign.": shift - right,
        "You swapped the weights: w0 belongs to the machine that works.": cutoff(w0=1 - w0),
    }
    return Answer(right, slips)


@check.add("ex-signs", n=range(10, 41), a0=[4, 9, 19, 24, 39, 49, 99])
def _signs(n: int = 15, a0: int = 19) -> Answer:
    problem = Problem(Proportion(n), h0=theta <= 0.5, prior=stats.uniform())

    def solve(loss: Loss) -> tuple[int, float]:
        phi = problem.bayes_test(loss)
        return int(np.argmax(phi(stat=np.arange(n + 1)))), phi.size

    loss = Loss(a0, 1)
    least, size = solve(loss)
    require(size > loss.threshold, "the size exceeds the threshold")
    slips = {
        _SWAPPED: solve(Loss(1, a0)),
        "That test keeps its size below the threshold; a Bayes test need not.": (
            least + 1,
            problem.p_value(stat=least + 1),
        ),
        "The count is right, but that is the threshold, not the size.": (least, loss.threshold),
        "The count is right, but that is the posterior probability of H0, not the size.": (
            least,
            problem.posterior(stat=least).p0,
        ),
    }
    return Answer((least, size), slips)


@check.add(
    "ex-implied-costs",
    alpha=[0.01, 0.02, 0.025, 0.05, 0.1],
    small=[2, 3, 4, 5, 6, 8, 9],
    large=[20, 25, 30, 36, 40, 49],
)
def _implied_costs(alpha: float = 0.05, small: int = 4, large: int = 36) -> Answer:
    def implied(alpha: float) -> tuple[float, ...]:
        problems = [_two_points(NormalMean(n), 0, 1) for n in (small, large)]
        return tuple(p.bayes_factor(stat=p.neyman_pearson(alpha).cutoff).b10 for p in problems)

    ratios = implied(alpha)
    require(ratios[0] > 1.5 and 1e-5 < ratios[1] < 0.1, "the worse error changes with the sample")
    slips = {
        "Those are the values of a1/a0.": tuple(1 / ratio for ratio in ratios),
        "That ratio makes the threshold α, and a threshold is not a level.": (1 / alpha - 1,) * 2,
        "Those are the logarithms of the ratios.": tuple(map(math.log, ratios)),
        "You used the two-sided quantile; this test is one-sided.": implied(alpha / 2),
    }
    return Answer(ratios, slips, values={"cutoff": stats.norm.isf(alpha) / large**0.5})


@check.add(
    "ex-linear-loss",
    n=[10, 12, 15, 20, 25],
    sigma=[3, 4, 5, 6],
    tau=[1.5, 2, 3],
    b=[1, 1.5, 2, 2.5, 3],
    mean=[1.45, 1.84, 2.25, 2.62, 3.15, 3.68],
)
def _linear_loss(
    n: int = 15, sigma: int = _MAIZE_SIGMA, tau: float = 2, b: float = 2, mean: float = 2.62
) -> Answer:
    def cutoff(sigma: float = sigma, tau: float = tau) -> float:
        # A normal posterior has its mean at its median, which the 0-1 loss compares with b.
        problem = Problem(NormalMean(n, sigma), h0=theta <= b, prior=stats.norm(0, tau))
        return problem.bayes_test().cutoff

    right = cutoff()
    require(0.05 < abs(mean - right) < 1, "the observed mean is near the cutoff, but not at it")
    slips = {
        "That is the cutoff for the posterior mean; the prior shrinks the sample mean.": float(b),
        "The prior's variance is the square of its standard deviation.": cutoff(tau=tau**0.5),
        "You used the variance of one gain, not of the mean.": cutoff(sigma=sigma * n**0.5),
    }
    return Answer(right, slips)


@check.add("ex-slow-risk")
def _slow_risk() -> Answer:
    problem = Problem(NormalMean(1), h0=theta <= 0, prior=stats.norm())
    least = problem.least_n(bayes_risk=0.01)
    slips = {
        "Round up: at that sample size the risk is still too large.": least - 1,
        "You counted only one of the two kinds of error.": problem.least_n(bayes_risk=0.02),
        "That is the answer for two simple hypotheses.": (
            _two_points(NormalMean(1), 0, 1).least_n(bayes_risk=0.01)
        ),
    }
    return Answer(least, slips)


@check.add("ex-undecided", n=range(2, 13), cost=[0.02, 0.04, 0.05, 0.08, 0.1, 0.15, 0.2, 0.25])
def _undecided(n: int = 4, cost: float = 0.1) -> Answer:
    problem = _two_points(NormalMean(n), 0, 1)
    phi = problem.bayes_test(Loss(undecided=cost))
    waiting = (phi.bayes_risk - phi.size) / cost  # by symmetry, each error has the size's chance
    slips = {
        "You left out the cost of staying undecided.": (waiting, phi.size),
        "You left out the cost of wrong decisions.": (waiting, cost * waiting),
    }
    values = {"wrong": phi.size, "forced": problem.bayes_test().bayes_risk}
    return Answer((waiting, phi.bayes_risk), slips, values=values)


@check.add("ex-second-trial")
def _second_trial() -> Answer:
    maize = datasets.darwin_maize()
    model, loss = NormalMean(15, _MAIZE_SIGMA), Loss(49, 1)
    prior = stats.norm(0, _MAIZE_PRIOR_SD)
    first = Problem(model, h0=theta <= 0, prior=prior)
    posterior = first.posterior(maize["cross"] - maize["self"])
    sd = (1 / prior.var() + model.n / _MAIZE_SIGMA**2) ** -0.5
    second = Problem(model, h0=theta <= 0, prior=stats.norm(posterior.mean(), sd))
    now, later = min(loss.a0 * posterior.p0, loss.a1 * posterior.p1), second.bayes_test(loss)
    slips = {
        "That is the risk left after the second trial; subtract it from the risk now.": (
            later.bayes_risk
        ),
        "That is the risk now, which only perfect information would remove.": now,
        "The second trial starts from the posterior, not from the first prior.": (
            now - first.bayes_test(loss).bayes_risk
        ),
    }
    return Answer(now - later.bayes_risk, slips)


@check.add("ex-minimax-count", low=np.arange(1, 11) / 2, high=np.arange(4, 21) / 2)
def _minimax_count(low: float = 1, high: float = 3) -> Answer:
    require(1.5 <= high - low <= 6)
    phi = _two_points(PoissonRate(1), low, high).minimax_test()
    c = round(phi.cutoff)
    gamma, risk, w0 = phi(stat=c), phi.max_risk, phi.least_favourable_w0
    require(0.05 < gamma < 0.95, "the test randomises")
    slips = {
        "The first number is the chance of accepting at the cutoff.": (1 - gamma, risk, w0),
        "The last number is w1, the weight of the larger rate.": (gamma, risk, 1 - w0),
        "Equal costs do not make equal weights least favourable.": (gamma, risk, 0.5),
    }
    return Answer((gamma, risk, w0), slips, values={"c": c})
