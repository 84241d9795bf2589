"""Divide the terms into small blocks, so that those which sway one another are drawn together."""

import numpy as np

from lib.checks import Floats, Integers, Mask
from lib.selection.model_space import ModelSpace

BLOCK = 6  # terms, whose 64 subsets cost about as much as setting them up
_BLOCK_COLUMNS, _WINDOW_COLUMNS = 24, 72
_NEIGHBOURS, _LINKS = 40, 4  # for each term: links that are known, and that one sweep tries
# Standard deviations of the noise in the logarithm of a link's strength; each sweep takes one.
_SHUFFLES = (0.25, 0.25, 0.25, 0.25, 2)


class Blocks:
    """Each term's links to those that are most correlated with it, or that it needs."""

    def __init__(self, G: Floats, space: ModelSpace) -> None:
        self._widths, p = space.widths.tolist(), len(space.names)
        starts, count = np.cumsum(space.widths) - space.widths, min(_NEIGHBOURS, p - 1)
        links = dict.fromkeys(space.margins, 1.0)
        self._nearest, self._nearness = np.empty((p, count + 1), np.intp), np.empty((p, count + 1))
        for i, start in enumerate(starts.tolist()):
            columns = G[start : start + self._widths[i], :-2]
            squares = np.maximum.reduceat((columns**2).max(axis=0), starts)
            nearest = np.argpartition(-squares, count)[: count + 1]
            self._nearest[i], self._nearness[i] = nearest, squares[nearest]
            for j, square in zip(nearest.tolist(), squares[nearest].tolist(), strict=True):
                links.setdefault((max(i, j), min(i, j)), square)
        pairs = np.array(list(links))
        distinct = pairs[:, 0] != pairs[:, 1]
        self._pairs, self._squares = pairs[distinct].T, np.array(list(links.values()))[distinct]

    def rivals(self, sway: Floats, count: int) -> Integers:
        """For each term, those whose coming and going bear most on it; itself among them."""
        order = np.argsort(-self._nearness * np.sqrt(sway)[self._nearest])
        return np.take_along_axis(self._nearest, order[:, :count], axis=1)

    def draw(self, sway: Floats, due: Mask, rng: np.random.Generator) -> list[list[Integers]]:
        """Windows of blocks that cover the terms which are ``due``.

        Links are joined from the strongest down, as in Kruskal's algorithm. A link is as strong as
        its squared correlation times each end's ``sway``. Noise lets every strong link have its
        turn where one block cannot hold them all.
        """
        wanted = np.flatnonzero(due[self._pairs[0]] | due[self._pairs[1]])
        pairs = self._pairs[:, wanted]
        strengths = self._squares[wanted] * sway[pairs[0]] * sway[pairs[1]]
        strengths *= rng.lognormal(0, rng.choice(_SHUFFLES), len(strengths))
        groups = [[term] for term in range(len(sway))]
        for i, j in pairs.T[np.argsort(-strengths)[: _LINKS * due.sum()]].tolist():
            if groups[i] is not groups[j] and self._fits(joined := groups[i] + groups[j]):
                for term in joined:
                    groups[term] = joined
        distinct = sorted({groups[j][0]: groups[j] for j in np.flatnonzero(due)}.values(), key=len)
        windows: list[list[Integers]] = []
        room = 0
        while distinct:
            block = distinct.pop()
            while distinct and self._fits(block + distinct[0]):
                block = block + distinct.pop(0)
            if self._columns(block) > room:
                windows.append([])
                room = _WINDOW_COLUMNS
            windows[-1].append(np.array(block))
            room -= self._columns(block)
        return windows

    def _columns(self, terms: list[int]) -> int:
        return sum(self._widths[term] for term in terms)

    def _fits(self, terms: list[int]) -> bool:
        return len(terms) <= 2 or (len(terms) <= BLOCK and self._columns(terms) <= _BLOCK_COLUMNS)
