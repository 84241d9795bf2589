"""One step of a standard normal walk in a wide corridor, at a cost linear in the width.

The corridor is cut at the multiples of a fixed length, with a Gauss–Legendre rule on each panel.
A step reaches only the nearest panels, and one small matrix serves all but those at the two ends.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from lib.checks import Floats

_LENGTH = 7.0  # in standard deviations; 24 nodes then integrate a step to 1e-13
_NODES, _WEIGHTS = special.roots_sh_legendre(24)
_NEAR = np.arange(-2, 3)  # the panels in reach: a step of over 14 has a chance of 1e-44
_NO_DENSITY = 36.5  # beyond this, the density is under 1e-290


def bell(z: Floats) -> Floats:
    """The standard normal density."""
    near = np.abs(z) < _NO_DENSITY  # exp is slow where it underflows
    return np.exp(-z * z / 2, out=np.zeros_like(z), where=near) / math.sqrt(2 * math.pi)


_BETWEEN_WHOLE_PANELS = bell(_LENGTH * (np.add.outer(_NEAR, _NODES).reshape(-1, 1) - _NODES))


class Panels(NamedTuple):
    """The nodes ``x``, with a row for each panel from the ``first``. Masses have the same shape."""

    first: int
    x: Floats

    @classmethod
    def at_zero(cls) -> tuple[Panels, Floats]:
        """The start of a walk, and its mass."""
        return cls(0, np.zeros((1, _NODES.size))), _WEIGHTS[None]

    def leaving(self, mass: Floats, low: float, high: float) -> tuple[float, float]:
        """The chances that the next step ends below ``low``, and above ``high``."""
        reach = _NEAR[-1] * _LENGTH
        lower, upper = self.x < low + reach, self.x > high - reach
        below = mass[lower] @ special.ndtr(low - self.x[lower])
        return below, mass[upper] @ special.ndtr(self.x[upper] - high)

    def step(self, mass: Floats, low: float, high: float) -> tuple[Panels, Floats]:
        """The panels from ``low`` to ``high``, and the mass that one step brings to their nodes."""
        index = np.arange(math.floor(low / _LENGTH), math.floor(high / _LENGTH) + 1)
        starts, stops = (np.clip(_LENGTH * (index[:, None] + end), low, high) for end in (0, 1))
        x = starts + (stops - starts) * _NODES
        rows = index[:, None] + _NEAR - self.first
        sources = rows.clip(0, len(mass) - 1)
        near = (mass[sources] * (rows == sources)[..., None]).reshape(index.size, -1)
        density = near @ _BETWEEN_WHOLE_PANELS
        # The end panels, before and after, are cut short and so have nodes of their own.
        odd = ((rows == 0) | (rows == len(mass) - 1)).any(axis=1)
        odd[[0, -1]] = True
        moves = bell(self.x[sources[odd]].reshape(odd.sum(), -1, 1) - x[odd, None])
        density[odd] = (near[odd, None] @ moves)[:, 0]
        return Panels(index[0], x), density * (stops - starts) * _WEIGHTS
