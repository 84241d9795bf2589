"""Pictures of results. Importing a module of this package registers its drawings with `plot`."""

from lib.display.plots import bf, distances, factorial, selection, sequential, testing
from lib.display.plots.dispatch import plot
