"""Measures the acceleration that an operator gives, so that a picked particle can say.

Each function adds `sign` times what operators have given so far in its phase, plus a constant. So a call
with -1 before an operator, and one with 1 after it, add what that operator gave.
"""

import numpy as np

from sparkloom_sim.solvers.native import inline, native
from sparkloom_sim.solvers.operator import Floats


@inline
def _finite(value: np.float32) -> np.float32:
    return value if abs(value) < np.float32(1e30) else np.float32(0)


@native
def add_accelerated(felt: Floats, sign: np.float32, acceleration: Floats) -> None:
    for at in range(len(felt)):
        felt[at] = _finite(felt[at] + acceleration[at] * sign)


@native
def add_projected(
    felt: Floats, sign: np.float32, rate: np.float32, free: Floats, end: Floats, velocity: Floats
) -> None:
    for at in range(len(felt)):
        felt[at] = _finite(felt[at] + ((end[at] - free[at]) * rate + velocity[at]) * (rate * sign))
