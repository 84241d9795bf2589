"""The columns of every term, checked and reduced once for all the models."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from scipy import sparse

from lib.bf.factorial.model import Model, Subjects, triangular
from lib.bf.factorial.terms import Term, Terms, name_of
from lib.bf.factorial.variables import Variable
from lib.checks import Floats

MOST_COLUMNS = 1_000  # of effects, apart from those of the random factor that has the most
_MOST_ENTRIES = 10**8  # rows times columns: 800 MB
_RANK = 1e-9  # a singular value, or a squared one of a subject's design, below this share is 0


class Design:
    """The fixed ``terms`` and the ``random`` ones, whose last name is a random factor.

    The random factor with the most effects is the subject. The effects of any other, such as items,
    are columns of X like those of a fixed term.
    """

    def __init__(
        self, y: Floats, variables: Mapping[str, Variable], terms: Terms, random: Terms
    ) -> None:
        self.variables, self.terms, self.random, self.n = variables, terms, random, y.size
        effects = {term[-1]: 0 for term in random}
        for term in random:
            effects[term[-1]] += self._width(term)
        subject = max(effects, key=effects.__getitem__, default=None)
        self._own = [term for term in random if term[-1] == subject]
        self._crossed = [term for term in random if term[-1] != subject]
        dense = [*self._crossed, *terms]
        ends = np.cumsum([1, *map(self._width, dense)])
        if ends[-1] > MOST_COLUMNS or ends[-1] * self.n > _MOST_ENTRIES:
            raise ValueError(
                f"The terms have {ends[-1]:,} effects in {self.n:,} rows, and the limits are "
                f"{MOST_COLUMNS:,} and 10^8 for their product. Is "
                f"{name_of([max(dense, key=self._width)])} a subject? Then name it in random=."
            )
        self._at = {term: np.arange(*ends[k : k + 2]) for k, term in enumerate(dense)}
        self._at[()] = np.arange(1)

        self.mean = y.mean()
        centred = y - self.mean
        self.unit = np.abs(centred).max() * np.linalg.norm(centred / np.abs(centred).max())
        blocks = [columns_of(term, variables) for term in dense]
        columns = np.column_stack([np.ones(self.n), *blocks, centred / self.unit])
        if subject is None:
            nobody = np.empty((0, 0, columns.shape[1]))
            self._subjects = Subjects(np.empty((0, 0, 0)), nobody, np.empty(0))
        else:
            z = np.hstack([columns_of(term[:-1], variables) for term in self._own])
            self._subjects, columns = _by_subject(variables[subject], z, columns)
        self._within = triangular(columns)
        shares = self._subjects.scores.reshape(-1, columns.shape[1])
        self._whole = triangular(np.vstack([self._within, shares]))
        self._refuse_confounding()
        self._refuse_exact_fit()

    def _width(self, term: Term) -> int:
        return int(np.prod([self.variables[name].width for name in term], dtype=float))

    def _refuse_confounding(self) -> None:
        for term in self.terms:
            factors = [self.variables[name] for name in term if self.variables[name].levels]
            if len(factors) > 1 and (cell := _empty_cell(factors)):
                raise ValueError(
                    f"No row has {cell}, so {':'.join(term)} cannot be estimated. Leave that "
                    "interaction out, merge levels, or make one factor of the cells that exist."
                )
        at = np.concatenate([[0], *(self._at[term] for term in self.terms)])
        x = self._whole[:, at]
        factor = triangular(x / np.maximum(np.linalg.norm(x, axis=0), 1e-300))
        pivots = np.append(np.abs(np.diag(factor)), np.zeros(at.size))[: at.size]
        if (pivots < _RANK**0.75).any():
            first = int((pivots < _RANK**0.75).argmax())
            shares = np.linalg.lstsq(factor[:, :first], factor[:, first])[0]
            used = {*at[:first][np.abs(shares) > 1e-6]}
            term = next(term for term in self.terms if at[first] in self._at[term])
            others = [x for x in self.terms if x != term and used & {*self._at[x]}]
            raise ValueError(
                f"{':'.join(term)} is confounded with {name_of(others) or 'the mean'}: the data "
                "cannot tell their effects apart. Leave one of them out."
            )

    def _refuse_exact_fit(self) -> None:
        x, y = self._within[:, :-1], self._within[:, -1]
        vectors, values, _ = np.linalg.svd(x, full_matrices=False)
        basis = vectors[:, values > _RANK * self.n**0.5]
        ranks = np.linalg.matrix_rank(self._subjects.root) if self._own else 0
        spare = self.n - basis.shape[1] - np.sum(ranks * self._subjects.copies)
        rounding = 1e-12 + 8 * np.spacing(abs(self.mean)) * self.n**0.5 / self.unit
        if spare > 0.5 and np.linalg.norm(y - basis @ (basis.T @ y)) < rounding:
            raise ValueError(
                "The terms fit the response exactly, so the evidence is infinite. Look for rows "
                "entered twice, or for a response that was computed from the other columns."
            )

    def model(self, terms: Terms, scales: Mapping[str, float]) -> tuple[Model, Floats]:
        """The model with these fixed terms, and the matrix that takes all columns to its own."""
        covariates = [t for t in terms if not all(self.variables[name].levels for name in t)]
        groups = [[term] for term in [*self._crossed, *terms] if term not in covariates]
        identity = np.eye(self._whole.shape[1])
        blocks = [identity[:, self._at[term]] for (term,) in groups]
        kinds = ["random"] * len(self._crossed) + ["fixed"] * (len(groups) - len(self._crossed))
        if covariates:
            blocks.append(self._zellner(np.concatenate([self._at[term] for term in covariates])))
            kinds.append("covariate")
        change = np.hstack([identity[:, :1], *blocks, identity[:, -1:]])
        own = len(self._own)
        return Model(
            self.n,
            triangular(self._within @ change),
            self._subjects._replace(scores=self._subjects.scores @ change),
            np.repeat(np.arange(own), [self._width(term[:-1]) for term in self._own]),
            np.repeat(own + np.arange(len(blocks)), [block.shape[1] for block in blocks]),
            np.array([scales[kind] for kind in ["random"] * own + kinds]),
            np.arange(len(self.random) if self._crossed else 0),
        ), change

    def _zellner(self, at: np.ndarray) -> Floats:
        """Combinations of columns that are centred, with XᵀX = n I: a g-prior in other words."""
        factor = triangular(self._whole[:, [0, *at]])
        block = np.zeros((self._whole.shape[1], at.size))
        block[[0, *at]] = np.linalg.inv(factor)[:, 1:] * self.n**0.5
        return block

    def weights_of(self, term: Term) -> tuple[list[str], Floats]:
        """The name of each effect of a fixed term, and its weights on all the columns.

        The term with no names is the mean.
        """
        variables = [self.variables[name] for name in term]
        coding: np.ndarray = np.ones((1, 1))
        for variable in variables:
            coding = np.kron(coding, variable.coding)
        weights = np.zeros((len(coding), self._whole.shape[1]))
        weights[:, self._at[term]] = coding
        cells = product(*([f"{v.name}[{x}]" for x in v.levels] or [v.name] for v in variables))
        return [":".join(cell) for cell in cells], weights


def columns_of(term: Term, variables: Mapping[str, Variable]) -> Floats:
    """X for a term: in each row, the Kronecker product of its variables' codes."""
    n = next(iter(variables.values())).values.size
    columns = np.ones((n, 1))
    for name in term:
        columns = (columns[:, :, None] * variables[name].columns()[:, None, :]).reshape(n, -1)
    return columns


def random_terms(
    variables: Mapping[str, Variable], terms: Terms, named: Terms, slopes: bool
) -> Terms:
    """Each random factor; the ``named`` terms with it; and the slopes that the data identify.

    A slope must add something to those of lower order, and leave something for the error. Slopes
    of one order are judged apart, so that their order in the formula changes nothing.
    """
    found: list[Term] = []
    for name, subject in ((name, v) for name, v in variables.items() if v.random):
        own: list[Term] = [(), *(term[:-1] for term in named if term[-1] == name and term[:-1])]
        for term in terms if slopes else ():
            new = set(term) not in map(set, own) and not _is_declared((*term, name), variables)
            if new and all(subject.varies(variables[x]) for x in term):
                lower = [other for other in own if len(other) < len(term)]
                before, after = (_rank(subject, x, variables) for x in (lower, [*lower, term]))
                own += [term] if before < after < subject.values.size else []
        found += [(*term, name) for term in own]
    return tuple(found)


def _is_declared(term: Term, variables: Mapping[str, Variable]) -> bool:
    """Whether a random factor has the same cells as a slope, as a split plot's whole plots do."""
    codes = [variables[name].values for name in term]
    return any(
        not any(other.varies(variables[name]) for name in term)
        and len(other.levels) == np.unique(codes, axis=1).shape[1]
        for other in variables.values()
        if other.random and other.name not in term
    )


def _rank(subject: Variable, terms: list[Term], variables: Mapping[str, Variable]) -> int:
    z = np.hstack([columns_of(term, variables) for term in terms])
    return int(np.linalg.matrix_rank(_sums(subject, z, z), rtol=_RANK, hermitian=True).sum())


def _sums(subject: Variable, z: Floats, columns: Floats) -> Floats:
    """Zᵀ columns, for each subject."""
    n = len(z)
    layout, shape = (subject.values, np.arange(n + 1)), (len(subject.levels), n)
    return np.stack([sparse.csc_array((x, *layout), shape) @ columns for x in z.T], axis=1)


def _by_subject(subject: Variable, z: Floats, columns: Floats) -> tuple[Subjects, Floats]:
    """The subjects' shares of the columns, and what is left of the columns without them."""
    gram = _sums(subject, z, z)
    values, vectors = np.linalg.eigh(gram)
    roots = np.sqrt(np.where(values > _RANK * values[:, -1:], values, 0))
    inverse = np.divide(1, roots, out=np.zeros_like(roots), where=roots > 0)
    root, inverse_root = (vectors * x[:, None] @ vectors.mT for x in (roots, inverse))
    scores = inverse_root @ _sums(subject, z, columns)
    for effect, fit in zip(z.T, (inverse_root @ scores).transpose(1, 0, 2), strict=True):
        columns = columns - effect[:, None] * fit[subject.values]
    # Subjects with one design are interchangeable, so a few made-up ones can stand for them all.
    designs = np.unique(gram.round(10) + 0.0, axis=0, return_inverse=True)[1].ravel()
    parts = []
    for alike in np.split(designs.argsort(), np.bincount(designs).cumsum()[:-1]):
        shares = scores[alike].reshape(alike.size, -1)
        shares = triangular(shares) if alike.size > shares.shape[1] else shares
        kept = len(shares)
        parts.append((root[alike[:kept]], shares, np.full(kept, alike.size / kept)))
    root, shares, count = map(np.concatenate, zip(*parts, strict=True))
    return Subjects(root, shares.reshape(-1, *scores.shape[1:]), count), columns


def _empty_cell(factors: list[Variable]) -> str | None:
    shape = [len(factor.levels) for factor in factors]
    filled = np.zeros(shape, dtype=bool)
    filled[tuple(factor.values for factor in factors)] = True
    if filled.all():
        return None
    cell = zip(factors, np.argwhere(~filled)[0], strict=True)
    return " and ".join(f"{factor.name} = {factor.levels[at]}" for factor, at in cell)
