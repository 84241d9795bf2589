"""Least squares that keeps its digits on nearly collinear columns, in any units.

Everything about a regression of y on X is in the triangular factor R of the table [X y], for
which R'R = [X y]'[X y]. The last diagonal entry, squared, is the residual sum of squares. The
cross-products themselves would square the condition number; only a search, for speed, uses them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from lib.checks import EPSILON, Floats, quoted
from lib.labelled import precision
from lib.models.linear.table import Table

# A column counts as a combination of others if less than this share of its length is its own.
COLLINEAR = 1e-10
# Up to this condition number, plain QR keeps 13 digits.
_WELL_CONDITIONED = 1e3
# A smaller 1 − R² is the square of a few rounding errors.
_EXACT_FIT = 1e-29


def column_units(columns: Floats) -> Floats:
    """For each column a power of two of its size; dividing by it rounds nothing."""
    return np.ldexp(1.0, np.frexp(np.abs(columns).max(axis=0, initial=0))[1] - 1)


def triangular_factor(columns: Floats) -> Floats:
    """The square R of a QR decomposition, with each diagonal entry accurate to its own size.

    Plain QR loses as many digits as the condition number has. Where that matters, the columns
    are multiplied by the inverse of a first factor without rounding, and factored again.
    """
    units = column_units(columns)
    scaled = columns / units
    size = columns.shape[1]
    factor = np.zeros((size, size))
    factor[: len(columns)] = np.linalg.qr(scaled, mode="r")
    lengths = np.linalg.norm(factor, axis=0)
    if size and (np.abs(np.diag(factor)) > 1e-17 * lengths).all():
        inverse = solve_triangular(factor, np.eye(size))
        if np.abs(inverse * lengths[:, None]).max() > _WELL_CONDITIONED:
            correction = np.linalg.qr(_cancelling_product(scaled, inverse), mode="r")
            # Refine the first factor towards the solution of factor @ inverse = correction.
            correction *= np.sign(np.diag(correction))[:, None]
            for _ in range(2):
                unit = column_units(factor).max()
                gap = correction - unit * _cancelling_product(factor / unit, inverse)
                factor = factor + solve_triangular(inverse, gap.T, trans="T").T
    return factor * units


def _cancelling_product(left: Floats, right: Floats) -> Floats:
    """left @ right for |left| < 2, with about seven more digits where the sums cancel."""
    steps = 2.0 ** ((51 - math.ceil(math.log2(len(right)))) // 2)
    grid = column_units(right) / steps
    left_head, right_head = np.round(left * steps) / steps, np.round(right / grid) * grid
    # The heads have so few bits that their product is exact.
    return left_head @ right_head + (left_head @ (right - right_head) + (left - left_head) @ right)


def refuse_collinear(factor: Floats, names: Sequence[str], noise: Floats | float = 0) -> None:
    """Name the first column that is a combination of earlier ones, if there is one.

    ``noise`` is the length of each column's rounding errors, if above that of a float64.
    """
    units = column_units(factor)
    factor = factor / units
    lengths = np.linalg.norm(factor, axis=0)
    for j, name in enumerate(names):
        slopes, rounding = _regress(factor, j, np.maximum(EPSILON * lengths, noise / units))
        if abs(factor[j, j]) <= max(COLLINEAR * lengths[j], rounding):
            others = np.flatnonzero(
                np.abs(slopes) * lengths[:j] > 1e-7 * lengths[j] + 10 * rounding
            )
            fault = (
                f"collinear with {quoted(names[i] for i in others.tolist())}"
                if others.size
                else "constant"
            )
            raise ValueError(f"X's column {name!r} is {fault}; {_remedy(name)}.")


def _remedy(name: str, usual: str = "drop a column") -> str:
    if "[" in name and ":" in name:  # from an interaction with a factor
        return "merge levels if a cell of the design is empty, centre large numbers, or drop it"
    return usual


def _regress(factor: Floats, j: int, noise: Floats) -> tuple[Floats, float]:
    """Column j's slopes on earlier ones, and the residual that rounding the data could leave."""
    slopes = solve_triangular(factor[:j, :j], factor[:j, j], check_finite=False)
    return slopes, float(noise[j] + np.abs(slopes) @ noise[:j])


@dataclass(frozen=True, eq=False)
class Standardised:
    """The ``means`` and ``lengths`` taken out of [X y] to leave centred columns of length 1."""

    table: Table
    means: Floats
    lengths: Floats

    def in_units(self, standard_slopes: Floats) -> tuple[float, Floats]:
        """The intercept and slopes in the units of the data."""
        slopes = standard_slopes * self.lengths[-1] / self.lengths[:-1]
        return float(self.means[-1] - self.means[:-1] @ slopes), slopes


@dataclass(frozen=True, eq=False)
class CentredRegression(Standardised):
    """A regression with an intercept, reduced to the ``factor`` of the standardised [X y].

    ``rounding`` is the 1 − R² that rounding the data could leave of an exact fit.
    """

    factor: Floats
    rounding: float

    @property
    def unexplained(self) -> float:
        """1 − R², without the cancellation."""
        return min(float(self.factor[-1, -1] ** 2), 1.0)

    @property
    def inverse(self) -> Floats:
        """The inverse of the predictors' part of the factor: a root of (X'X)⁻¹, standardised."""
        return solve_triangular(self.factor[:-1, :-1], np.eye(len(self.factor) - 1))


def centred_regression(table: Table, y: ArrayLike) -> CentredRegression:
    """Check and factor a regression of y on an intercept and the table's columns."""
    table = table.without_references()
    n, p = table.values.shape
    columns = np.column_stack([np.ones(n), table.values, table.response(y)])
    if n < p + 2:
        raise ValueError(
            f"X has {n} rows, too few for {p} slopes and an intercept; "
            f"give at least {p + 2} rows, or fewer predictors."
        )
    units = column_units(columns)
    columns /= units
    epsilons = _refuse_constant(columns[:, 1:], table, y)
    spread = np.ptp(columns, axis=0)[1:]
    means = columns.mean(axis=0)[1:]
    # Subtract a mean only where that is exact. The column of ones does the rest of the centring.
    columns[:, 1:] -= np.where(2 * spread < np.abs(means), means, 0)
    factor = triangular_factor(columns)[1:, 1:]
    lengths = np.linalg.norm(factor, axis=0)
    noise = epsilons * (lengths + math.sqrt(n) * np.abs(means))
    refuse_collinear(factor, table.names, noise)
    rounding = (_regress(factor, p, noise)[1] / lengths[-1]) ** 2
    units = units[1:]
    return CentredRegression(table, means * units, lengths * units, factor / lengths, rounding)


def _refuse_constant(columns: Floats, table: Table, y: ArrayLike) -> Floats:
    """Check [X y], in units of each column's size, and return the precision of each column."""
    epsilons = np.array([*(t.epsilon for t in table.terms for _ in t.columns), precision(y)])
    constant = np.ptp(columns, axis=0) <= 8 * epsilons
    if constant[-1]:
        raise ValueError("y is constant, so there is nothing to explain; check the column.")
    if constant.any():
        name = table.names[constant.argmax()]
        remedy = _remedy(name, "drop it, since every model has an intercept already")
        raise ValueError(f"X's column {name!r} is constant; {remedy}.")
    return epsilons


@dataclass(frozen=True, eq=False)
class Correlations(Standardised):
    """The standardised [X y] as ``columns``, and their cross-products as ``matrix``.

    Unlike a factor it exists for more columns than rows. The matrix has a border of zeros.
    """

    columns: Floats
    matrix: Floats


def correlations(table: Table, y: ArrayLike) -> Correlations:
    """Check and standardise a regression, which may have any number of columns."""
    columns = np.column_stack([table.values, table.response(y), np.zeros(len(table.values))])
    data = columns[:, :-1]
    units = column_units(data)
    data /= units
    _refuse_constant(data, table, y)
    means = data.mean(axis=0)
    data -= means
    data -= data.mean(axis=0)  # what rounding left of a large mean
    lengths = np.linalg.norm(data, axis=0)
    data /= lengths
    matrix = columns.T @ columns
    for j, name in enumerate(table.names):
        if (copies := np.flatnonzero(np.abs(matrix[j, :j]) > 1 - 1e-14)).size:
            other = table.names[copies[0]]
            raise ValueError(f"X's column {name!r} is collinear with {other!r}; {_remedy(name)}.")
    return Correlations(table, means * units, lengths * units, data, matrix)


def refuse_exact_fit(unexplained: float, consequence: str, rounding: float = 0) -> None:
    """Refuse residuals that are mere rounding, where the answer would depend on their size."""
    if unexplained < max(rounding, _EXACT_FIT):
        raise ValueError(
            f"X fits y exactly, so {consequence}; check that y is not among the predictors."
        )
