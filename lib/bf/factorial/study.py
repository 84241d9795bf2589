"""The data, terms and priors of one analysis, and the evidence for any of its models."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lib.bf.factorial.balanced import exact_log_b
from lib.bf.factorial.design import Design, random_terms
from lib.bf.factorial.terms import Terms, name_of
from lib.bf.factorial.unbalanced import sample_g
from lib.bf.factorial.variables import Variable, require_variation
from lib.checks import Floats


@dataclass(frozen=True, eq=False)
class Study:
    """``terms`` are fixed, and hold those kept ``always``; ``named`` are random ones as given."""

    y: Floats
    variables: dict[str, Variable]
    terms: Terms
    always: Terms
    named: Terms
    slopes: bool
    scales: dict[str, float]

    @cached_property
    def design(self) -> Design:
        """The columns of all the terms."""
        subjects = [v for v in self.variables.values() if v.random]
        for variable in self.variables.values():
            require_variation(variable)
            for subject in subjects:
                same = variable is not subject and len(variable.levels) == len(subject.levels)
                if same and not subject.varies(variable):
                    raise ValueError(
                        f"{variable.name} is confounded with {subject.name}: both divide the rows "
                        "into the same groups. Leave one of them out."
                    )
        random = random_terms(self.variables, self.terms, self.named, self.slopes)
        return Design(self.y, self.variables, self.terms, random)

    @property
    def null(self) -> str:
        """The model that every other is set against, in words."""
        return name_of([*self.always, *self.design.random]) or "the mean alone"

    @cached_property
    def basis(self) -> tuple[str, str]:
        """What two analyses must share for their factors to be divided: the null and the data."""
        names = sorted({name for term in (*self.always, *self.design.random) for name in term})
        columns = np.array([self.y, *(self.variables[name].values for name in names)])
        scales = self.scales if self.always else self.design.random and self.scales["random"]
        digest = hashlib.sha256(columns[:, np.lexsort(columns)].tobytes())
        return f"{self.null} {scales}", digest.hexdigest()

    def log_b(self, terms: Terms) -> tuple[float, float]:
        """log B for the model with these further terms against the mean alone, and its error."""
        model, _ = self.design.model((*self.always, *terms), self.scales)
        if not model.r.size:
            return 0.0, 0.0
        if (exact := exact_log_b(model)) is not None:
            return exact, 0.0
        sample = sample_g(model)
        return sample.log_b, 2 * sample.error  # eight copies measure a standard error loosely

    def two_levels(self, name: str, first: int, second: int) -> Study:
        """The study of one factor in two of its levels, beside the terms that are free of it."""
        rows = np.isin(self.variables[name].values, (first, second))
        variables = {key: v.in_rows(rows) for key, v in self.variables.items()}
        variables = {
            key: v for key, v in variables.items() if not v.random or len(v.levels) < rows.sum()
        }
        others = tuple(term for term in self.terms if name not in term)
        named = tuple(term for term in self.named if term[-1] in variables)
        terms = (*others, (name,))
        return replace(
            self, y=self.y[rows], variables=variables, terms=terms, always=others, named=named
        )
