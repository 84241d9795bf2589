"""Made-up designs, and the default ANOVA's factor straight from its n × n covariance matrix."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import linalg, special


def design(seed=0, drop=0.0, effect=0.5, **levels):
    """A full design with an effect of a, subjects `id`, `item`s and a covariate x."""
    rng = np.random.default_rng(seed)
    names = ([f"{name}{k}" for k in range(count)] for name, count in levels.items())
    data = pd.DataFrame(product(*names), columns=list(levels))
    data["x"] = rng.normal(3, 2, size=len(data))
    data["y"] = rng.normal(size=len(data)) + effect * (data.a == "a0") + 0.2 * data.x
    for name in {"id", "item"} & set(levels):
        data["y"] += np.random.default_rng([seed, len(name)]).normal(size=levels[name])[
            pd.factorize(data[name])[0]
        ]
    return data.sample(frac=1 - drop, random_state=seed)


def kernel(data, term, random=()):
    """X Xᵀ for a term: a fixed factor's levels are centred, and a random one's are not."""
    matrix = 1.0
    for name in term.split(":"):
        same = np.equal.outer(*[data[name].to_numpy()] * 2)
        matrix = matrix * (same - (name not in random) / data[name].nunique())
    return matrix


def zellner(*columns):
    x = np.column_stack(columns)
    x = x - x.mean(axis=0)
    return len(x) * x @ np.linalg.pinv(x)


def on_a_grid(y, kernels, scales, step=0.7):
    """Each node of a product rule in log g: its log weight, and V for the contrasts of y."""
    basis = linalg.null_space(np.ones((1, len(y))))
    y, kernels = basis.T @ y, np.array([basis.T @ k @ basis for k in kernels])
    u = np.arange(-3.2, 15, step)
    log_prior = -u / 2 - np.exp(-u) / 2 - np.log(2 * np.pi) / 2 + np.log(step)
    for node in product(range(u.size), repeat=len(scales) - 1):
        g = np.square(scales[:-1]) * np.exp(u[list(node)])
        # The last g is scanned in one generalised eigenproblem.
        rest = np.eye(len(y)) + np.tensordot(g, kernels[:-1], 1)
        values, vectors = linalg.eigh(kernels[-1], rest)
        lam = 1 + np.outer(scales[-1] ** 2 * np.exp(u), np.maximum(values, 0))
        q = (1 / lam) @ (vectors.T @ y) ** 2
        log_det = np.linalg.slogdet(rest)[1] + np.log(lam).sum(axis=1)
        yield (
            log_prior[list(node)].sum() + log_prior - log_det / 2 - len(y) / 2 * np.log(q / (y @ y))
        )


def log_b(y, kernels, scales):
    """log B against the mean alone, to about 1e-5."""
    return special.logsumexp(list(on_a_grid(np.asarray(y), kernels, np.array(scales))))
