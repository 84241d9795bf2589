"""Independent observations from any one-parameter family: p_θ(x) = ∏ f_θ(x_i).

No sufficient statistic is assumed, so a marginal likelihood is an integral over θ of a product over
the sample. With one observation the statistic is that observation, and tests are exact.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers, Seed, as_count
from lib.laws import LawLike
from lib.models._stable.iid import IIDNumerics
from lib.models._stable.members import Members
from lib.models.base import Data, Description, Model, Shape, require_one_form
from lib.regions import Region, as_region
from lib.results import plain


class IID(Model):
    """Independent observations from the law ``family(θ)``.

    Parameters
    ----------
    family : callable
        Maps θ to a law. It is much faster if it also takes an array of θ, as scipy's laws do.
    n : int, optional
        The sample size. By default data may have any length, and the error rates of a test are
        those for one observation. With n > 1 they are simulated.
    space : Region, optional
        The values that θ may take. By default, the interval on which the family is defined.

    Examples
    --------
    >>> import math
    >>> from scipy import stats
    >>> model = IID(lambda t: stats.geom(t))
    >>> model.space
    0 < θ ≤ 1
    >>> round(math.exp(model.log_marginal(stats.uniform(), [1, 2])), 6)
    0.083333
    """

    symbol = "x"
    _numerics_class = IIDNumerics

    def __init__(
        self,
        family: Callable[[Numbers], LawLike],
        n: int | None = None,
        space: Region | None = None,
    ) -> None:
        if not callable(family):
            raise TypeError(
                f"family is {family!r}; give a function of θ, such as lambda t: stats.cauchy(t)."
            )
        self.family, self._members = family, Members(family)
        self._numerics: IIDNumerics
        self.n = None if n is None else as_count(n, "n", least=1)
        given = None if space is None else as_region(space, "space", "theta")
        self.space = self._members.space if given is None else given.named("theta")

    def __repr__(self) -> str:
        law = self._members.law(self._members.probes[-1])
        return f"IID({str(law).split('(')[0]} family{f', n={self.n}' * (self.n is not None)})"

    def with_n(self, n: int) -> Self:
        return type(self)(self.family, n, self.space)

    @cached_property
    def discrete(self) -> bool:  # type: ignore[override]
        return self._members.whole

    @cached_property
    def whole_theta(self) -> bool:  # type: ignore[override]
        return self._members.whole_theta

    @cached_property
    def direction(self) -> int:  # type: ignore[override]
        """As for any model, and 0 if the quantiles do not all move one way as θ grows."""
        return self._members.direction

    @cached_property
    def has_monotone_ratio(self) -> bool:  # type: ignore[override]
        """As far as a grid of parameters and observations shows, for one observation."""
        return self.n in (None, 1) and self._members.has_monotone_ratio

    def law(self, theta: float) -> LawLike:
        """The law of one observation; see :meth:`NormalMean.observation`."""
        return self.family(self._as_theta(theta))

    def statistic(self, x: ArrayLike) -> float:
        sample = self._as_sample(x)
        if sample.size > 1:
            raise ValueError(
                f"x has {sample.size} values, but this calculation is for one observation; "
                f"build the model as IID(family, n={sample.size})."
            )
        return float(sample[0])

    def describes(self, x: Data = None, *, stat: float | None = None) -> Description:
        require_one_form(x, stat)
        return Description("the ordered sample", self._members.measure)

    def log_likelihood(self, theta: ArrayLike, x: Data = None, *, stat: Data = None) -> Numbers:
        thetas, samples = self._as_thetas(theta), self._observe(x, stat)
        values = self._numerics.checked_log_likelihoods(thetas.ravel(), samples)
        return plain(values.reshape(thetas.shape + samples.shape[:-1]))

    def sample_stat(self, theta: float, size: Shape = None, rng: Seed = None) -> Numbers:
        """Draws of one observation under ``theta``; see :meth:`NormalMean.sample_stat`."""
        return self._members.law(self._as_theta(theta)).rvs(size, rng)

    def _observe(self, x: Data, stat: Data) -> Floats:
        require_one_form(x, stat)
        if x is not None:
            return self._as_sample(x)
        if self.n not in (None, 1):
            raise ValueError(f"stat is given, but {self} has no sufficient statistic; give x.")
        return np.asarray(self._as_stat(stat))[..., None]

    def _draw(self, theta: float, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return self.sample_stat(theta, shape, rng)
