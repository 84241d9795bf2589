"""log B10 in mpmath, each from its definition and by a route that the library does not take."""

import mpmath as mp
import numpy as np
import pytest

SIDES = {"two-sided": 0, "greater": 1, "less": -1}
_GAUSS = np.transpose(np.polynomial.legendre.leggauss(12)).tolist()


def promised(log_b):
    """Equal to within the promised 1e-9 × max(1, |log B|)."""
    return pytest.approx(log_b, rel=1e-9, abs=1e-9)


def log_quad(log_f, points):
    """log ∫ exp(log_f), over the stretch of the given break points where it matters."""
    points = sorted(map(mp.mpf, set(points)))
    heights = [log_f((a + b) / 2) + mp.log(b - a) for a, b in zip(points, points[1:], strict=False)]
    top = max(heights)
    kept = [i for i, height in enumerate(heights) if height > top - 45]
    points = points[max(kept[0] - 1, 0) : kept[-1] + 3]
    terms = (
        weight * (b - a) / 2 * mp.exp(log_f((a + b + (b - a) * node) / 2) - top)
        for a, b in zip(points, points[1:], strict=False)
        for node, weight in _GAUSS
    )
    return top + mp.log(mp.fsum(terms))


def around(centre, width, low, high):
    """Break points from low to high, doubling in distance from the centre."""
    centre = min(max(centre, low), high)
    doublings = int(mp.log((high - low) / width, 2)) + 2
    offsets = [side * width * 2**j for j in range(doublings) for side in (-1, 1)]
    return [low, centre, high, *(centre + d for d in offsets if low < centre + d < high)]


@mp.workdps(40)
def over_g(odds, n, p, size):
    """The g-prior factor for R²/(1 − R²) = odds, averaged over InverseGamma(1/2, size/2)."""
    m, size = mp.mpf(n) - 1, mp.mpf(size)

    def log_f(s):
        g = mp.exp(s)
        fit = (m - p) / 2 * mp.log1p(g) - m / 2 * mp.log1p(g / (1 + odds))
        return fit + mp.log(size / (2 * mp.pi * g)) / 2 - size / (2 * g)

    low, high = mp.log(size / (200 + 4 * p)), mp.log(size + m * odds + 1) + 40
    return float(
        log_quad(log_f, mp.linspace(low, high, int((high - low) * min(p, 400) ** 0.5 / 2)))
    )


@mp.workdps(40)
def zellner_siow(r2, n, p):
    return over_g(mp.mpf(r2) / (1 - mp.mpf(r2)), n, p, n)


@mp.workdps(40)
def two_sided_t(t, n, scale):
    return over_g(mp.mpf(t) ** 2 / (n - 1), n + 1, 1, n * mp.mpf(scale) ** 2)


@mp.workdps(20)
def t_against_point_null(t, n, scale, low, high):
    """The noncentral t density over the central one, averaged over a Cauchy prior on (low, high).

    The density is a parabolic cylinder function, which mpmath finds quickly only for a modest n.
    """
    t, root_n = mp.mpf(t), mp.sqrt(n)
    rho, at_zero = t / mp.sqrt(n - 1 + t * t), mp.pcfd(-n, 0)

    def log_f(delta):
        shift = delta * root_n
        ratio = mp.log(mp.pcfd(-n, -shift * rho) / at_zero) + (shift * rho) ** 2 / 4 - shift**2 / 2
        return ratio - mp.log(mp.pi * scale * (1 + (delta / scale) ** 2))

    reach = (8 * max(t, 0) + 10) / root_n, (8 * max(-t, 0) + 10) / root_n
    ends = max(mp.mpf(low), -reach[1]), min(mp.mpf(high), reach[0])
    mass = (mp.atan(mp.mpf(high) / scale) - mp.atan(mp.mpf(low) / scale)) / mp.pi
    points = around(0, min(scale, mp.mpf(2) / n), *ends)
    return float(log_quad(log_f, points) - mp.log(mass))


def log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def _log_beta_on_side(a, b, p0, side):
    """log ∫ p^(a−1) (1−p)^(b−1) dp on one side of p0, as an integral over the log odds."""
    if not side:
        return log_beta(a, b)
    cut, mode, width = mp.log(p0 / (1 - p0)), mp.log(a / b), mp.sqrt(1 / a + 1 / b)
    reach = abs(cut - mode) + 60 * (width + width**2)
    ends = (cut, cut + reach) if side > 0 else (cut - reach, cut)
    points = around(mode, min(width, 1), *ends) + around(cut, 1 / (a + b + 1), *ends)
    points += around(0, 1, *ends)
    return log_quad(lambda x: a * x - (a + b) * mp.log1p(mp.exp(x)), points)


@mp.workdps(40)
def binomial(k, n, p0, a, b, alternative):
    k, n, p0, a, b = map(mp.mpf, (k, n, p0, a, b))
    side = SIDES[alternative]
    log_m1 = _log_beta_on_side(a + k, b + n - k, p0, side) - _log_beta_on_side(a, b, p0, side)
    return float(log_m1 - k * mp.log(p0) - (n - k) * mp.log1p(-p0))


@mp.workdps(40)
def two_proportions(k1, n1, k2, n2, a, b):
    def log_m(k, n):
        return log_beta(mp.mpf(a) + k, mp.mpf(b) + (n - k)) - log_beta(mp.mpf(a), mp.mpf(b))

    return float(log_m(k1, n1) + log_m(k2, n2) - log_m(k1 + k2, n1 + n2))


@mp.workdps(50)
def correlation(r, n, alternative, alpha=1):
    """Hotelling's density of r, averaged over a stretched Beta(α, α), in the variable atanh(ρ)."""
    r, n, side = mp.mpf(r), mp.mpf(n), SIDES[alternative]

    def series(x):
        if n < 100:
            return mp.hyp2f1(0.5, 0.5, n - 0.5, x)
        return mp.fsum(coefficient * x**j for j, coefficient in enumerate(coefficients))

    coefficients = [mp.rf(0.5, j) ** 2 / mp.rf(n - 0.5, j) / mp.fac(j) for j in range(12)]

    def log_f(z):
        rho = mp.tanh(z)
        powers = -(n - 1 + 2 * alpha) * mp.log(mp.cosh(z)) - (n - 1.5) * mp.log1p(-rho * r)
        return powers + mp.log(series((1 + rho * r) / 2))

    ends = (0 if side > 0 else -40), (0 if side < 0 else 40)
    wrong_side = side * r < 0
    points = around(mp.atanh(r), 1 / (n * abs(r) * wrong_side + mp.sqrt(n)), *ends)
    points += around(0, min(1, alpha**-0.5), *ends)
    mass = mp.beta(alpha, 0.5) / (2 if side else 1)
    return float(log_quad(log_f, points) - mp.log(series(mp.mpf(0.5)) * mass))


def log_dirichlet_marginal(y, alpha):
    y, alpha = [mp.mpf(int(k)) for k in y], [mp.mpf(a) for a in alpha]
    cells = sum(mp.loggamma(a + k) - mp.loggamma(a) for k, a in zip(y, alpha, strict=True))
    return cells - mp.loggamma(sum(alpha) + sum(y)) + mp.loggamma(sum(alpha))


@mp.workdps(40)
def table(y, a, fixed):
    (r, c), n, a = y.shape, int(y.sum()), mp.mpf(a)
    log_b10 = (
        log_dirichlet_marginal(y.flat, [a] * y.size)
        - log_dirichlet_marginal(y.sum(axis=1), [c * a - (c - 1) * (fixed != "rows")] * r)
        - log_dirichlet_marginal(y.sum(axis=0), [r * a - (r - 1) * (fixed != "columns")] * c)
    )
    if fixed == "nothing":  # the total is negative binomial under each hypothesis
        rate = r * c * a / n
        for sign, shape in (1, r * c * a), (-1, r * c * a - (r - 1) * (c - 1)):
            log_pmf = mp.loggamma(n + shape) - mp.loggamma(shape) - shape * mp.log1p(1 / rate)
            log_b10 += sign * log_pmf
    return float(log_b10)


def _log_concave_integral(log_f, slope, low, high):
    """log ∫ exp(log_f), by Gauss's rule on six stretches to each side of the peak."""

    def crossing(positive, a, b):
        for _ in range(34):
            a, b = ((a + b) / 2, b) if positive((a + b) / 2) else (a, (a + b) / 2)
        return a

    peak = crossing(lambda x: slope(x) > 0, mp.mpf(low), mp.mpf(high))
    top = log_f(peak)
    ends = [crossing(lambda x: log_f(x) > top - 34, peak, mp.mpf(end)) for end in (low, high)]
    cuts = sorted({peak + (end - peak) * share for end in ends for share in (0, 0.1, 0.25, 0.5, 1)})
    area = mp.quad(lambda x: mp.exp(log_f(x) - top), cuts, method="gauss-legendre", maxdegree=3)
    return top + mp.log(area)


@mp.workdps(30)
def ab_test(k1, n1, k2, n2, scale):
    """log B10 for "greater" and for "less"."""

    def log_l(psi):
        arms = (k1, n1, psi / 2), (k2, n2, -psi / 2)
        return _log_concave_integral(
            lambda b: (
                sum(k * (b + d) - n * mp.log1p(mp.exp(b + d)) for k, n, d in arms) - b * b / 2
            ),
            lambda b: sum(k - n / (1 + mp.exp(-b - d)) for k, n, d in arms) - b,
            -40 - abs(psi),
            40 + abs(psi),
        )

    def log_f(psi):
        return log_l(psi) + mp.log(2 * mp.npdf(psi, 0, scale))

    def slope(psi):
        return log_f(psi + mp.mpf(10) ** -12) - log_f(psi)

    reach = 60 + 9 * scale
    sides = (0, reach), (-reach, 0)
    return [float(_log_concave_integral(log_f, slope, *ends) - log_l(mp.mpf(0))) for ends in sides]


#: (k1, n1, k2, n2), the scale and what ``ab_test`` gives, which takes it many seconds a case.
AB_TESTS = [
    ((0, 1000000, 40, 40), 5, [-5.641044703109164, 482.65973287281804]),
    (
        (3000000000, 10000000000, 3000100000, 10000000000),
        1,
        [-11.292567245028097, -8.565799620740277],
    ),
    ((7, 10, 10000, 10000000), 0.05, [0.4711593385117272, -0.37210610208410544]),
]
