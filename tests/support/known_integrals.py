"""Log densities whose integrals are known, in closed form or by one-dimensional quadrature."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.integrate import quad
from scipy.special import betaln, gammaln, logsumexp

LOG_2PI = math.log(2 * math.pi)


class Known(NamedTuple):
    log_joint: Any
    start: Any
    log_m: float = 0.0
    bounds: Any = None


def log_normal(x, mean=0.0, sd=1.0):
    return -(((x - mean) / sd) ** 2 + LOG_2PI) / 2 - np.log(sd)


def normal(scales, centre=0.0, correlation=0.0):
    scales = np.asarray(scales, dtype=float)
    d = len(scales)
    law = stats.multivariate_normal(cov=correlation + (1 - correlation) * np.eye(d))
    return Known(lambda x: law.logpdf((x - centre) / scales), np.zeros(d), np.log(scales).sum())


def normal_mixture(weights, means, sds):
    parts = list(zip(np.log(weights), np.array(means, dtype=float), sds, strict=True))

    def log_joint(x):
        terms = [weight + log_normal(x, mean, sd).sum(axis=1) for weight, mean, sd in parts]
        return np.logaddexp.reduce(terms)

    return Known(log_joint, parts[0][1] + 0.1 * sds[0])


def gammas(d, shape, declared=True):
    def log_joint(x):
        return np.where(x > 0, (shape - 1) * np.log(x) - x, -np.inf).sum(axis=1)

    return Known(log_joint, np.ones(d), d * gammaln(shape), [(0, None)] * d if declared else None)


def betas(d, a, b):
    def log_joint(x):
        return ((a - 1) * np.log(x) + (b - 1) * np.log1p(-x)).sum(axis=1)

    return Known(log_joint, np.full(d, 0.5), d * betaln(a, b), [(0, 1)] * d)


def student(d, df):
    return Known(stats.multivariate_t(shape=0.5 + 0.5 * np.eye(d), df=df).logpdf, np.ones(d))


def independent(law, d):
    return Known(lambda x: law.logpdf(x).sum(axis=1), np.full(d, law.ppf(0.7)))


def funnel(d, sd=3.0):
    def log_joint(x):
        spread = np.exp(x[:, :1] / 2)
        return log_normal(x[:, 0], 0, sd) + log_normal(x[:, 1:], 0, spread).sum(axis=1)

    return Known(log_joint, np.full(d, 0.5))


def banana(d, bend):
    def log_joint(x):
        straight = x.copy()
        straight[:, 1] -= bend * x[:, 0] ** 2
        return log_normal(straight).sum(axis=1)

    return Known(log_joint, np.ones(d))


def ring(radius):
    def log_joint(x):
        return log_normal(np.linalg.norm(x, axis=1), radius)

    return Known(log_joint, [radius, 1.0], math.log(2 * math.pi * radius))


def group_means(centred):
    """Eight noisy means from one normal population, whose spread has a half-Cauchy prior."""
    y = np.array([21.0, 5, -6, 9, 0, -2, 16, 11])
    noise = np.array([14.0, 9, 15, 12, 10, 11, 9, 17])

    def log_prior_of_spread(tau):
        return math.log(2 / (5 * math.pi)) - np.log1p((tau / 5) ** 2)

    def log_joint(x):
        mu, tau, effects = x[:, :1], x[:, 1:2], x[:, 2:]
        if centred:
            terms = log_normal(effects, mu, tau) + log_normal(y, effects, noise)
        else:
            terms = log_normal(effects) + log_normal(y, mu + tau * effects, noise)
        return terms.sum(axis=1) + log_normal(mu[:, 0], 0, 5) + log_prior_of_spread(tau[:, 0])

    def given_spread(tau):
        log_m = stats.multivariate_normal.logpdf(y, cov=25 + np.diag(noise**2 + tau**2))
        return math.exp(log_m + log_prior_of_spread(tau))

    total = quad(given_spread, 0, 1000, points=[5, 50], epsabs=0)[0]
    bounds = [(None, None), (0, None)] + [(None, None)] * 8
    return Known(log_joint, np.ones(10), math.log(total), bounds)


def swapped_labels(groups):
    """A mixture's means, with groups so far apart that each labelling is one conjugate model."""
    data = 15.0 * np.arange(groups)[:, None] + np.linspace(-1.5, 1.5, 6)

    def log_joint(x):
        each = log_normal(data.ravel()[:, None], x[:, None, :]) - math.log(groups)
        return logsumexp(each, axis=2).sum(axis=1) + log_normal(x, 0, 30).sum(axis=1)

    one = stats.multivariate_normal.logpdf(data, cov=900 + np.eye(6)).sum()
    log_m = one - data.size * math.log(groups) + gammaln(groups + 1)
    return Known(log_joint, data.mean(axis=1), log_m)
