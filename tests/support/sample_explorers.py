"""Explorers for testing the mechanism, apart from the book's own."""

import numpy as np
from scipy.special import ndtr

from lib.display import GREY, H0, H1, INK, Explorer, Slider


def set_up_errors(left, right):
    left.set(xlim=(-3, 4), ylim=(0, 2.4), xlabel=r"sample mean $\bar x$", ylabel="density")
    left.set_title(r"$H_0: \theta = 0$ against $H_1: \theta = 1$")
    left.plot([], [], color=H0, label="$H_0$")
    left.plot([], [], color=H1, label="$H_1$")
    left.legend(loc="upper left")
    right.set(xlim=(-1, 2), ylim=(0, 1.02), xlabel=r"$\theta$", ylabel="power")


def draw_errors(left, right, n, cutoff):
    x = np.linspace(-3, 4, 301)
    for mean, colour, wrong in (0, H0, x > cutoff), (1, H1, x <= cutoff):
        density = np.sqrt(n / (2 * np.pi)) * np.exp(-n * (x - mean) ** 2 / 2)
        left.plot(x, density, color=colour)
        left.fill_between(x, density, where=wrong, color=colour, alpha=0.25, lw=0)
    left.axvline(cutoff, color=GREY, ls="--", lw=1)
    size, power = ndtr(np.sqrt(n) * (np.array([0, 1]) - cutoff))
    right.plot(x, ndtr(np.sqrt(n) * (x - cutoff)), color=INK)
    right.plot([0, 1], [size, power], "o", color=INK)
    right.set_title(f"Power with n = {n}")
    return f"The type I error is {size:.3f} and the type II error is {1 - power:.3f}."


def two_errors():
    """Two panels of the usual richness, in 220 states."""
    sliders = {
        "n": Slider("Sample size n", range(1, 21), default=4),
        "cutoff": Slider("Cutoff c", np.linspace(0, 1, 11), default=0.5),
    }
    return Explorer(
        draw_errors,
        sliders,
        setup=set_up_errors,
        panels=2,
        alt="Two bell curves overlap, beside a rising power curve.",
        caption="Moving the cutoff trades one error for the other.",
    )


def switch(change, setup=None, **options):
    """An explorer that calls ``change(ax)`` in its second state only."""

    def draw(ax, k):
        ax.plot([1, 2, 3], [1, 2 + k, 3], label="data")
        if k == 1:
            change(ax)
        return f"State {k}."

    return Explorer(draw, {"k": Slider("k", [0, 1, 2])}, setup=setup, alt="A line.", **options)
