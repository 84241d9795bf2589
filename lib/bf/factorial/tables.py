"""Bayes factors under their names: those of models, of effects and of pairs of levels."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from lib.bf.factorial.terms import same_model
from lib.checks import quoted
from lib.results import Plottable, format_log
from lib.testing.bayes_factor import BayesFactor

if TYPE_CHECKING:
    from pandas import DataFrame

    from lib.labelled.series import NamedMapping


class FactorTable(Plottable, dict[str, BayesFactor]):
    """A dict of Bayes factors that prints as a table. ``plot()`` draws a bar for each.

    Examples
    --------
    >>> from lib import bf, datasets
    >>> effects = bf.anova("len ~ supp * dose", datasets.tooth_growth()).effects
    >>> round(effects["supp"].b10, 1), round(effects.log_b10["dose:supp"], 3)
    (57.7, 1.003)
    """

    def __missing__(self, name: str) -> BayesFactor:
        if (known := same_model(name, self)) not in self:
            raise KeyError(f"{name!r} is not in the table; give one of {quoted(self)}.")
        return self[known]

    @property
    def log_b10(self) -> NamedMapping:
        """The logarithm of each B10."""
        return by_model(self, [factor.log_b10 for factor in self.values()], "log_b10")

    @property
    def error(self) -> NamedMapping:
        """The numerical error of each logarithm; 0 where it is below 1e-7."""
        return by_model(self, [*map(_error, self.values())], "error")

    def table(self) -> DataFrame:
        """The logarithms, their errors, and the prior and posterior probabilities of each H1.

        Returns
        -------
        DataFrame
            A row for each factor.

        Examples
        --------
        >>> from lib import bf
        >>> data = {"y": [1, 2, 4, 5, 7, 9], "group": list("aaabbb")}
        >>> list(bf.anova("y ~ group", data).effects.table())
        ['log_b10', 'error', 'prior', 'posterior']
        """
        import pandas as pd

        rows = [(f.log_b10, _error(f), 1 - f.w0, f.p1()) for f in self.values()]
        return pd.DataFrame(rows, list(self), ["log_b10", "error", "prior", "posterior"])

    def __str__(self) -> str:
        rows = [(name, shown(f), f"{1 - f.w0:.3f}", f"{f.p1():.3f}") for name, f in self.items()]
        return aligned([("", "B10", "P(H1)", "P(H1 | x)"), *rows])


def by_model(names: Iterable[str], values: ArrayLike, title: str) -> NamedMapping:
    """A pandas Series that reads as a dict, and finds a model with its terms in any order."""
    return import_module("lib.bf.factorial.lookup").ByModel.of(names, values, title)


def shown(factor: BayesFactor) -> str:
    """B10 to three digits, with its error if it has one."""
    text, error = format_log(factor.log_b10, 3), _error(factor)
    return f"{text} ± {math.ceil(error * 1e4) / 100:g}%" if error else text


def _error(factor: BayesFactor) -> float:
    return getattr(factor, "error", 0.0)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of text, set in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
