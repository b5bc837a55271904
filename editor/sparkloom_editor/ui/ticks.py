"""Round numbers for the marks on a ruler."""

import math


def round_step(at_least: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on, at any power of ten."""
    decade = 10.0 ** math.floor(math.log10(at_least))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= at_least * (1 - 1e-9))


def ticks(low: float, high: float, step: float) -> list[float]:
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
