"""A slider: a label and the few values that it can take."""

import math
import numbers
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

Stop: TypeAlias = float | str

MAX_STATES = 2000  # a page holds a drawing of each


class Slider:
    """One control of an `Explorer`.

    Parameters
    ----------
    label
        What the reader sees beside the slider, as plain text.
    values
        The slider's stops in order: numbers or words.
    default
        The stop that is shown first. If not given, the first one.
    format
        How a number is written: a format specification, or a function that returns text.

    Examples
    --------
    >>> slider = Slider("Level α", [0.01, 0.05, 0.1], default=0.05, format=".0%")
    >>> slider.texts, slider.default
    (('1%', '5%', '10%'), 0.05)
    """

    def __init__(
        self,
        label: str,
        values: Iterable[Stop],
        default: Stop | None = None,
        format: str | Callable[[Any], str] = "g",
    ) -> None:
        if not isinstance(label, str) or not label.strip():
            raise ValueError(f"label is {label!r}; give the words to show beside the slider.")
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"values of slider {label!r} is {values!r}; give a list of its stops.")
        self.label = label
        self.values = tuple(self._plain(value) for value in islice(values, MAX_STATES + 1))
        if not 2 <= len(self.values) <= MAX_STATES:
            count = len(self.values) if len(self.values) < 2 else f"over {MAX_STATES}"
            raise ValueError(f"Slider {label!r} has {count} values; give 2 to {MAX_STATES}.")
        self.texts = tuple(_written(value, format) for value in self.values)
        text, times = Counter(self.texts).most_common(1)[0]
        if times > 1:
            raise ValueError(
                f"Slider {label!r} has {times} values that read {text!r}; "
                "drop the repeats, or give a format with more digits."
            )
        self.default = self.values[0 if default is None else self.index(default)]

    def index(self, value: Stop) -> int:
        """The position of a value among the stops.

        Parameters
        ----------
        value
            One of the stops, give or take a rounding error.

        Returns
        -------
        int
            Its position, from 0.

        Examples
        --------
        >>> Slider("Level α", [0.1, 0.2, 0.3]).index(0.1 + 0.2)
        2
        """
        value = self._plain(value)
        if value not in self.values:
            raise ValueError(
                f"Slider {self.label!r} has no stop at {value!r}; "
                f"give one of {', '.join(map(repr, self.values))}."
            )
        return self.values.index(value)

    def _plain(self, value: object) -> Stop:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str | int):
            return value
        if not isinstance(value, numbers.Real) or math.isnan(value):
            raise ValueError(f"Slider {self.label!r} was given {value!r}; give numbers or words.")
        # Ranges leave crumbs, such as 0.30000000000000004 and, where 0 was meant, 2^-52.
        if abs(float(value)) < 1e-14 and (float(value) * 2**60).is_integer():
            return 0.0
        return float(f"{float(value):.12g}")


def _written(value: Stop, style: str | Callable[[Any], str]) -> str:
    if callable(style):
        return str(style(value))
    if isinstance(value, str | bool):
        return str(value)
    spec = "d" if style == "g" and isinstance(value, int) else style
    return format(value, spec).replace("-", "\N{MINUS SIGN}")
