"""Quick measures of many particles, which a few strays cannot sway."""

import math

import numpy as np

from sparkloom_sim.solvers.operator import Floats


def evenly(count: int, about: int) -> slice:
    """Picks about so many of `count`. Its stride is odd, so as not to fall in step with a lattice."""
    return slice(None, None, (count // about) | 1)


def bound(values: Floats, share: float = 1) -> float:
    """The value that a share of them do not exceed. It is finite."""
    place = math.ceil(share * (len(values) - 1))
    found = float(values.max() if share == 1 else np.partition(values, place)[place])
    return found if found < 1e30 else 1e30
