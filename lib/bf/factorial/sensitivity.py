"""How the evidence for each term depends on the width of the prior on the effects tested."""

from __future__ import annotations

from lib.bf.factorial.result import Anova
from lib.bf.factorial.tables import aligned
from lib.bf.prior_sensitivity import Request, Sensitivity, around, span
from lib.results import Plottable, format_log
from lib.testing.bayes_factor import BayesFactor


class AnovaSensitivity(Plottable, dict[str, Sensitivity]):
    """The :class:`Sensitivity` of each term's inclusion factor, by name.

    Examples
    --------
    >>> from lib import bf, datasets
    >>> bf.sensitivity(bf.anova, "weight ~ group", datasets.plant_growth(), scales=[0.25, 0.5, 1])
    As the scale of the prior on effects goes from 0.25 to 1:
    Effect  B10 at 0.5  least  most  the data favour
    group   3.9         3.06   3.9   H1 throughout
    """

    def __str__(self) -> str:
        first = next(iter(self.values()))
        rows: list[tuple[str, ...]] = [
            ("Effect", f"B10 at {first.chosen_scale:.3g}", "least", "most", "the data favour")
        ]
        for name, each in self.items():
            logs, favoured = each.factors.log_b10, {*each.factors.favours}
            verdict = (
                f"{favoured.pop()} throughout" if len(favoured) == 1 else "either, by the prior"
            )
            values = (format_log(x, 3) for x in (each.chosen.log_b10, logs.min(), logs.max()))
            rows.append((name, *values, verdict))
        return f"As the {first.parameter} goes {span(first.scales)}:\n{aligned(rows)}"


def over_scales(request: Request) -> AnovaSensitivity:
    """Vary ``scale``, and ``covariate_scale`` in proportion to it."""
    chosen: Anova = request.chosen(centred=True)
    scale, covariate = (chosen._study.scales[kind] for kind in ("fixed", "covariate"))
    grid = request.scales_or(around(scale, per_decade=8))
    tables = [request.run(scale=r, covariate_scale=covariate * r / scale).effects for r in grid]
    result = AnovaSensitivity()
    for name, factor in chosen.effects.items():
        factors = BayesFactor([table[name].log_b01 for table in tables], factor.h0, factor.h1)
        result[name] = Sensitivity(grid, factors, scale, factor, "scale of the prior on effects")
    return result
