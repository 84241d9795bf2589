"""The call that takes a formula and a data frame to a table of models."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from lib.bf import inputs
from lib.bf.factorial.result import Anova
from lib.bf.factorial.sensitivity import over_scales
from lib.bf.factorial.study import Study
from lib.bf.factorial.terms import Term, distinct, marginal_models, read_terms, require_marginality
from lib.bf.factorial.variables import Variable, read_variables
from lib.bf.prior_sensitivity import varied_by
from lib.checks import as_number
from lib.labelled import NanPolicy, named_columns

_SCALE_POWERS = (-3, 3)  # a scale is in standard deviations, so real ones lie well within these


@varied_by(over_scales)
def anova(
    formula: str,
    data: ArrayLike | Mapping[str, ArrayLike],
    *,
    random: str | Iterable[str] = (),
    slopes: bool = True,
    always: str | Iterable[str] = (),
    scale: float = 0.5,
    random_scale: float = 1.0,
    covariate_scale: float = 2**0.5 / 4,
    nan_policy: NanPolicy = "raise",
) -> Anova:
    """Bayes factors for every model of a factorial, repeated-measures or mixed design.

    Each model that has an interaction only together with its parts is set against the null model,
    which holds the random terms and those kept ``always``. Balanced and one-way designs are
    integrated to 1e-7 in log B. Others are right to 1e-3, state their error, and give the same
    numbers on every run.

    Parameters
    ----------
    formula : str
        Such as ``"score ~ drug * sex + age"``; put a name with spaces in backticks. Text and
        categorical columns are factors, and so are a few numbers that repeat, such as doses. Other
        numbers are covariates. Write ``C(x)`` to insist on a factor, or ``I(x)`` on a slope; where
        the numbers could be either, you are asked to. The response or a covariate may be
        computed, as in ``log(time)`` or ``I(age**2)``.
    data : data frame or dict of columns
        One row for each observation.
    random : str or list of str
        Columns whose levels are a sample, such as subjects and items. Rows with one label are one
        subject. If each group numbers its own subjects, write ``"group:subject"``.
    slopes : bool
        Whether each within-subject term also varies by subject, where the data can tell that from
        the error. Without such slopes, the evidence from repeated trials is greatly overstated.
    always : str or list of str
        Terms of the formula to keep in every model, such as a baseline or a block.
    scale, random_scale, covariate_scale : float
        The scales of the Cauchy priors on the standardised effects. Covariates, with their
        interactions, share one Zellner-Siow prior. The defaults are those of R's BayesFactor.
    nan_policy : {"raise", "omit"}
        Whether to refuse rows with a missing value or leave them out.

    Returns
    -------
    Anova
        With ``log_b10``, ``effects``, ``estimate``, ``pairwise()``, ``report()`` and ``plot()``.

    References
    ----------
    Rouder, Morey, Speckman and Province (2012). Default Bayes factors for ANOVA designs.
    *Journal of Mathematical Psychology* 56, 356–374.

    Examples
    --------
    >>> from lib import datasets
    >>> anova("score ~ Machine", datasets.machines(), random="Worker")
    Analysis of variance of score, from 54 observations
      Machine: factor with 3 levels (A, B, C), within Worker
      Worker: random factor with 6 levels
    The null model, part of every other: Worker + Machine:Worker
    <BLANKLINE>
    Model    B10   P(model | x)
    Machine  53.8  0.982
    null     1     0.018
    """
    columns = named_columns(data)
    parsed = read_terms(formula, _names(always), columns)
    y, variables, omitted = read_variables(parsed, columns, _names(random), nan_policy)
    subjects = [name for name, variable in variables.items() if variable.random]
    terms = tuple(term for term in parsed.terms if not {*term} & {*subjects})
    require_marginality(terms, "The formula")
    named = distinct(_random_term(term, variables) for term in parsed.terms if term not in terms)
    kept = tuple(term for term in terms if set(term) in map(set, parsed.always))
    if len(kept) < len(parsed.always):
        raise ValueError(f"always is {always!r}; give fixed terms that are in the formula.")
    require_marginality(kept, "always")
    if len(models := marginal_models(terms, kept)) == 1:
        raise ValueError('The formula leaves no fixed term to test; give one, as in "y ~ a".')

    scales = {
        "fixed": _as_scale(scale, "scale"),
        "random": _as_scale(random_scale, "random_scale"),
        "covariate": _as_scale(covariate_scale, "covariate_scale"),
    }
    study = Study(y, variables, terms, kept, named, bool(slopes), scales)
    log_b, errors = np.transpose([study.log_b(model) for model in models])
    return Anova(parsed.response, study, models, log_b, errors, omitted)


def _as_scale(scale: float, name: str) -> float:
    return inputs.as_prior_parameter(as_number(scale, name), name, _SCALE_POWERS, flat=np.inf)


def _random_term(term: Term, variables: Mapping[str, Variable]) -> Term:
    """The term with its subject last. If each subject is in one group, group:subject is subject."""
    parts = sorted((variables[name] for name in term), key=lambda part: part.random)
    return tuple(
        x.name
        for x in parts
        if not x.levels or all(s.varies(x) for s in parts if s.random and s is not x)
    )


def _names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, () if names is None else names))
