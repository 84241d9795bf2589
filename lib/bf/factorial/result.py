"""What an analysis of variance says: of models, of effects, and of pairs of levels.

With equal prior weights, a term's inclusion factor over matched models is

    Σ B(models with the term) / Σ B(the same models without it),

where the models have no interaction that contains the term. So evidence for a:b is not counted as
evidence for a.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from typing import TYPE_CHECKING, cast

import numpy as np
from scipy.special import softmax

from lib.bf.factorial import estimates
from lib.bf.factorial.study import Study
from lib.bf.factorial.tables import FactorTable, aligned, by_model, shown
from lib.bf.factorial.terms import MOST_MODELS, Term, Terms, name_of
from lib.bf.factorial.variables import describe
from lib.checks import Floats, as_choice
from lib.labelled import left_out
from lib.results import Plottable
from lib.selection.estimates import factor_of
from lib.testing.bayes_factor import BayesFactor, grade
from lib.testing.effects import Effects

if TYPE_CHECKING:
    from pandas import DataFrame

    from lib.labelled.series import NamedMapping

_MODELS_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False)
class Anova(Plottable):
    """The result of :func:`anova`.

    ``result["a + b"]`` is one model's :class:`~lib.BayesFactor` against the null model, and two of
    those can be divided. ``plot()`` draws each term's inclusion factor.

    Examples
    --------
    >>> from lib import bf, datasets
    >>> result = bf.anova("len ~ supp * dose", datasets.tooth_growth())
    >>> round((result["supp + dose + supp:dose"] / result["supp + dose"]).b10, 2)
    2.73
    """

    _response: str
    _study: Study
    _models: list[Terms]  # the null first
    _log_b: Floats  # against the mean alone
    _errors: Floats
    _omitted: int  # rows with missing values

    @cached_property
    def models(self) -> FactorTable:
        """Each model's Bayes factor against the null model, by name."""
        return FactorTable(
            {
                name_of(model): factor_of(
                    self._log_b[k] - self._log_b[0],
                    math.hypot(self._errors[k], self._errors[0]),
                    self._study.null,
                    name_of([*model, *self._study.always, *self._study.design.random]),
                    basis=self._study.basis,
                    estimator=partial(estimates.effects, self._study, model),
                )
                for k, model in enumerate(self._models)
                if model
            }
        )

    def __getitem__(self, model: str) -> BayesFactor:
        return self.models[model]

    @property
    def log_b10(self) -> NamedMapping:
        """The logarithm of each model's factor against the null model, by name."""
        return self.models.log_b10

    @property
    def error(self) -> NamedMapping:
        """A cautious standard error of each ``log_b10``; 0 where it is exact to 1e-7."""
        return self.models.error

    @property
    def probs(self) -> NamedMapping:
        """The posterior probability of each model, from equal weights; the null is ``"1"``."""
        return by_model(["1", *self.models], softmax(self._log_b), "probability")

    @property
    def columns(self) -> dict[str, str]:
        """How each column was read."""
        variables = self._study.variables
        return {name: describe(v, variables.values()) for name, v in variables.items()}

    @cached_property
    def effects(self) -> FactorTable:
        """Each term's inclusion factor over matched models, by name."""
        return FactorTable({name_of([term]): self._inclusion(term) for term in self._models[-1]})

    def _inclusion(self, term: Term) -> BayesFactor:
        index = {model: k for k, model in enumerate(self._models)}
        stripped = {k: tuple(x for x in model if x != term) for model, k in index.items()}
        having = [k for k, rest in stripped.items() if index.get(rest, k) != k]
        sums, errors = [], []
        for chosen in having, [index[stripped[k]] for k in having]:
            sums.append(np.logaddexp.reduce(self._log_b[chosen]))
            errors.append(np.exp(self._log_b[chosen] - sums[-1]) @ self._errors[chosen])
        name = name_of([term])
        return factor_of(
            sums[0] - sums[1],
            math.hypot(*errors),
            f"the matched models without {name}",
            f"the same models with {name}",
            estimator=partial(estimates.effects, self._study, self._models[-1], (term,)),
        )

    @property
    def estimate(self) -> Effects:
        """In the model with every term: the mean, each level's departure from it, and the slopes.

        They are in the units of the response. A factor's effects hold at the covariates' means.
        ``estimate[name].plot()`` draws one's prior, at the estimate of σ, with its posterior.
        """
        return cast(Effects, self[name_of(self._models[-1])].estimate)

    def table(self) -> DataFrame:
        """The models as a data frame, best first.

        Returns
        -------
        pandas.DataFrame
            ``log_b10``, its ``error``, and the posterior ``probability``; the null is ``"1"``.

        Examples
        --------
        >>> from lib import bf, datasets
        >>> bf.anova("weight ~ group", datasets.plant_growth()).table().round(3)
               log_b10  error  probability
        group     1.36    0.0        0.796
        1         0.00    0.0        0.204
        """
        import pandas as pd

        columns = {"log_b10": [0, *self.log_b10.values()], "error": [0, *self.error.values()]}
        frame = pd.DataFrame(columns | {"probability": self.probs.values()}, list(self.probs))
        return frame.sort_values("log_b10", ascending=False)

    def pairwise(self, factor: str | None = None) -> FactorTable:
        """Compare each two levels of a factor, with prior odds corrected for their number.

        Each comparison repeats the analysis on the rows of its two levels, keeping the random
        factors and the terms that are free of this one. In a one-way design that is the t test.
        With m levels, each pair is equal with prior probability 2^(−2/m), so that all are equal
        with probability 1/2.

        Parameters
        ----------
        factor : str, optional
            The factor's name, which may be left out if there is only one.

        Returns
        -------
        FactorTable
            Under names such as ``"ctrl - trt1"``. Each factor knows the corrected weight, so its
            ``p1()`` and ``decision()`` are corrected; its ``estimate`` is of the difference.

        References
        ----------
        Westfall, Johnson and Utts (1997). A Bayesian perspective on the Bonferroni adjustment.
        *Biometrika* 84, 419–427.

        Examples
        --------
        >>> from lib import bf, datasets
        >>> bf.anova("weight ~ group", datasets.plant_growth()).pairwise()
                     B10    P(H1)  P(H1 | x)
        ctrl - trt1  0.65   0.370  0.276
        ctrl - trt2  1.77   0.370  0.510
        trt1 - trt2  6.39   0.370  0.790
        """
        variables = self._study.variables
        factors = [name for name, v in variables.items() if v.levels and not v.random]
        only = factors[0] if factor is None and len(factors) == 1 else factor
        name = as_choice(only, "factor", factors)
        levels = variables[name].levels
        if math.comb(len(levels), 2) > MOST_MODELS:
            raise ValueError(f"{name} has {len(levels)} levels: too many pairs. Compare a subset.")
        pairs = FactorTable()
        for (i, first), (j, second) in combinations(enumerate(levels), 2):
            study = self._study.two_levels(name, i, j)
            try:
                (null, null_error), (log_b, error) = study.log_b(()), study.log_b(((name,),))
            except ValueError as cause:
                raise ValueError(f"Where {name} is {first} or {second}: {cause}") from None
            pairs[f"{first} - {second}"] = factor_of(
                log_b - null,
                math.hypot(error, null_error),
                f"{name} {first} and {second} have the same mean",
                "they differ",
                w0=0.5 ** (2 / len(levels)),
                estimator=partial(estimates.difference, study, name),
            )
        return pairs

    def report(self) -> str:
        """A paragraph for a write-up: the priors, the best model, each effect and its size.

        Returns
        -------
        str

        Examples
        --------
        >>> from lib import bf, datasets
        >>> print(bf.anova("weight ~ group", datasets.plant_growth()).report())
        We ran a Bayesian analysis of variance of weight on 30 observations. We took group as ...
        """
        study, probs = self._study, self.probs
        kinds = {v.kind for v in study.variables.values()}
        scales = [
            f"{r:.3g} for {kind} effects" for kind, r in study.scales.items() if kind in kinds
        ]
        read = "; ".join(f"{name} as a {how}" for name, how in self.columns.items())
        best = max(probs, key=probs.get)
        chance = f"{probs[best]:.3f}".replace("1.000", "more than 0.999")
        winner = f"the null model ({study.null})"
        if best != "1":
            winner = f"{best} (B10 = {shown(self[best])} against {study.null})"
        effects = "; ".join(
            f"{shown(factor)} for {name}, which is {grade(factor.log_b10)} evidence "
            f"{'for' if factor.log_b10 > 0 else 'against'} an effect"
            for name, factor in self.effects.items()
        )
        mains = tuple(term for term in study.terms if len(term) == 1)
        sizes = estimates.effects(study, self._models[-1], mains)
        return (
            f"We ran a Bayesian analysis of variance of {self._response} on {self._rows()}. We "
            f"took {read}. The priors were Cauchy, with scale {', '.join(scales)}. "
            f"Of {len(probs)} models with equal prior weights, the most probable is {winner}, "
            f"with posterior probability {chance}. Over matched models the inclusion "
            f"Bayes factor is {effects}. "
            f"In the model with every term, the main effects have these posterior "
            f"medians and 95% credible intervals: {estimates.listed(sizes)}."
        )

    def _rows(self) -> str:
        return f"{self._study.y.size:,} observations{left_out(self._omitted)}"

    def __str__(self) -> str:
        probs = self.probs
        ranked = sorted(probs, key=probs.get, reverse=True)
        rows = [
            ("null", "1", f"{probs[x]:.3f}") if x == "1" else (x, shown(self[x]), f"{probs[x]:.3f}")
            for x in ranked[:_MODELS_SHOWN]
        ]
        lines = [
            f"Analysis of variance of {self._response}, from {self._rows()}",
            *(f"  {name}: {how}" for name, how in self.columns.items()),
            f"The null model, part of every other: {self._study.null}",
            "",
            aligned([("Model", "B10", "P(model | x)"), *rows]),
        ]
        if len(ranked) > _MODELS_SHOWN:
            lines.append(f"... and {len(ranked) - _MODELS_SHOWN:,} more in .table()")
        if len(self.effects) > 1:
            effects = [(name, shown(factor)) for name, factor in self.effects.items()]
            lines += ["", aligned([("Effect", "B10 over matched models"), *effects])]
        return "\n".join(lines)
