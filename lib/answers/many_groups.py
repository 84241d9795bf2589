"""Answers to the exercises on many groups and many tests."""

import math

import numpy as np
from scipy import stats

from lib import datasets
from lib.display import Answer, Answers, require

check = Answers()

_UPSIDE_DOWN = "That is B01; the question asks for B10, with the alternative on top."


@check.add(
    "ex-new-flipper",
    flips=[400, 625, 1600, 2500, 10_000],
    percent=range(53, 60),
    tau=[0.6, 0.8, 1.2, 1.5, 1.8],
)
def _new_flipper(flips: int = 1600, percent: int = 54, tau: float = 1.5) -> Answer:
    y, s = percent - 50, 50 / math.sqrt(flips)
    weight = tau**2 / (tau**2 + s**2)

    def posterior(weight: float, mu: float = 1) -> tuple[float, float]:
        return mu + weight * (y - mu), s * math.sqrt(weight)

    slips = {
        "The weights are swapped: k/(1 + k) goes on her own estimate.": posterior(1 - weight),
        "The weights come from variances, not standard deviations.": posterior(tau / (tau + s)),
        "Shrink towards the population's mean, not towards zero.": posterior(weight, mu=0),
    }
    values = {"y": y, "s": s, "k": tau**2 / s**2, "weight": weight}
    return Answer(posterior(weight), slips, values=values)


@check.add(
    "ex-anova-by-hand",
    groups=range(3, 7),
    size=range(5, 13),
    r2=[0.1, 0.15, 0.2, 0.3, 0.35, 0.4],
    g=[0.25, 0.5],
)
def _anova_by_hand(groups: int = 4, size: int = 6, r2: float = 0.35, g: float = 0.25) -> Answer:
    total = groups * size

    def b10(k: float, unexplained: float) -> float:
        return float((1 + k) ** ((total - groups) / 2) / (1 + k * unexplained) ** ((total - 1) / 2))

    factor = b10(size * g, 1 - r2)
    require(factor < 1000 and not 0.8 < factor < 1.25)
    slips = {
        _UPSIDE_DOWN: 1 / factor,
        "Multiply g by the size of a group.": b10(g, 1 - r2),
        "Multiply g by the size of one group, not of the whole sample.": b10(total * g, 1 - r2),
    }
    return Answer(factor, slips, values={"total": total, "k": size * g})


@check.add(
    "ex-more-workers",
    workers=[5, 6, 8, 12, 15, 20],
    repeats=[3, 4, 5, 10],
    omega=[2.5, 3.5, 4.5],
    sigma=[1.2, 1.5, 1.8],
)
def _more_workers(
    workers: int = 12, repeats: int = 5, omega: float = 3.5, sigma: float = 1.5
) -> Answer:
    def error(workers: int, repeats: int, omega: float = omega) -> float:
        return math.sqrt(2 * (omega**2 + sigma**2 / repeats) / workers)

    right = error(workers, 2 * repeats), error(2 * workers, repeats)
    slips = {
        "You left out the random slopes.": (error(workers, 2 * repeats, 0),) * 2,
        "Those are the variances; take square roots.": np.square(right),
        "A difference of two means has twice the variance of one.": np.divide(right, 2**0.5),
    }
    return Answer(right, slips, values={"now": error(workers, repeats)})


@check.add("ex-small-table", n=range(11, 17), first=range(6, 14), second=range(3, 8))
def _small_table(n: int = 12, first: int = 9, second: int = 4) -> Answer:
    require(second < first < n)
    ways = math.comb(n, first) * math.comb(n, second)
    m0, m1 = ways / math.comb(2 * n, first + second) / (2 * n + 1), 1 / (n + 1) ** 2
    require(not 0.8 < m1 / m0 < 1.25)
    slips = {
        _UPSIDE_DOWN: m0 / m1,
        "Under H0 the shared chance is unknown; do not fix it at one half.": m1 * 4**n / ways,
    }
    return Answer(m1 / m0, slips, values={"m0": m0, "m1": m1})


@check.add(
    "ex-local-rate",
    w0=[0.8, 0.9, 0.95, 0.99],
    k=[8, 15, 24, 35],
    z=[2.4, 2.6, 2.8, 3.2, 3.4, 3.6],
    a0=[3, 4, 9],
)
def _local_rate(w0: float = 0.9, k: int = 15, z: float = 3.2, a0: int = 4) -> Answer:
    b01 = math.sqrt(1 + k) * math.exp(-(z**2) / 2 * k / (1 + k))
    odds, p = b01 * w0 / (1 - w0), 2 * stats.norm.sf(z)
    rate, q = odds / (1 + odds), 1 / (1 + a0)
    require(abs(rate - q) > 0.01)
    slips = {
        "Those are the posterior odds; turn them into a probability.": odds,
        "You started from even odds; bring in the share of true nulls.": b01 / (1 + b01),
        "That is the posterior probability of the alternative.": 1 - rate,
        "That is the p-value.": p,
    }
    return Answer(rate, slips, values={"b01": b01, "odds": odds, "q": q})


@check.add(
    "ex-discovery-list",
    second=[0.02, 0.03, 0.04],
    third=[0.06, 0.07, 0.09],
    fourth=[0.12, 0.14, 0.17],
    fifth=[0.21, 0.26, 0.33],
    alpha=[0.05, 0.1, 0.15],
)
def _discovery_list(
    second: float = 0.03,
    third: float = 0.07,
    fourth: float = 0.14,
    fifth: float = 0.21,
    alpha: float = 0.1,
) -> Answer:
    rates = np.array([0.01, second, third, fourth, fifth, 0.64, 0.85])
    means = rates.cumsum() / np.arange(1, rates.size + 1)
    require(np.abs(means - alpha).min() > 0.001)
    count, local = int(np.sum(means <= alpha)), int(np.sum(rates <= alpha))
    require(count > local, "the list holds a rate above alpha")
    slips = {
        "The bound is on the mean of the rates, not on each.": (local, rates[:local].sum()),
        "That is the expected share of false discoveries; give their number.": (
            count,
            means[count - 1],
        ),
    }
    values = {
        "rates": ", ".join(f"{rate:g}" for rate in rates),
        "means": ", ".join(f"{mean:.3f}" for mean in means),
        "last": rates[count - 1],
        "following": rates[count],
    }
    return Answer((count, rates[:count].sum()), slips, values=values)


@check.add(
    "ex-step-up",
    p1=[0.001, 0.002, 0.004, 0.007],
    p2=[0.008, 0.011, 0.012],
    p3=[0.013, 0.014, 0.016],
    p4=[0.017, 0.019, 0.021, 0.022],
    p5=[0.023, 0.024, 0.027, 0.031],
)
def _step_up(
    p1: float = 0.002, p2: float = 0.012, p3: float = 0.014, p4: float = 0.019, p5: float = 0.031
) -> Answer:
    p = np.array([p1, p2, p3, p4, p5, 0.044, 0.09, 0.24, 0.51, 0.83])
    passes = p <= 0.05 * np.arange(1, 11) / 10
    require(passes.any())
    count, first_failure = int(np.flatnonzero(passes)[-1]) + 1, int(passes.argmin())
    require(first_failure < count, "a p-value above its own bound is rejected")
    bonferroni = int(np.sum(p <= 0.005))
    slips = {
        "You stopped at the first failure; find the last success.": (first_failure, bonferroni),
        "You compared every p-value with the level itself.": (6, bonferroni),
    }
    values = {"listed": ", ".join(f"{x:g}" for x in p), "last": p[count - 1]}
    return Answer((count, bonferroni), slips, values=values)


@check.add("ex-positive-biases")
def _positive_biases() -> Answer:
    coins = datasets.coin_flips()
    n, w0 = coins["flips"].to_numpy(), np.linspace(0.005, 0.995, 100)[:, None]
    z, k = (2 * coins["same"].to_numpy() - n) / np.sqrt(n), n * (2 / 50) ** 2
    two_sided = stats.norm.pdf(z, scale=np.sqrt(1 + k)) / stats.norm.pdf(z)
    positive = stats.norm.cdf(z * np.sqrt(k / (1 + k)))

    def count(b10: np.ndarray) -> int:
        both = w0 + (1 - w0) * b10
        return int(np.sum(np.average(w0 / both, axis=0, weights=both.prod(axis=1)) <= 0.25))

    slips = {"That is the count for the two-sided prior.": count(two_sided)}
    return Answer(count(2 * positive * two_sided), slips)
