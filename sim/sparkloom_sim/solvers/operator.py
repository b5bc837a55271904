"""What the runtime asks of the code behind an interaction node, and what it gives that code to work on."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.geometry.structure import Structure

Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int32]
Records: TypeAlias = NDArray[Any]  # with named fields

MOST_SUBSTEPS = 256  # in one step


@dataclass(frozen=True)
class Swarm:
    """One node's view of one step. It is valid only during that step.

    The arrays are shared by all the emitters that are solved together, and are C-contiguous: (n,) for a
    number and (3, n) for a vector. Only `rows` are this node's to read and write; others may hold anything.
    """

    rows: Ints  # ascending: by emitter, then in order of birth
    spans: Mapping[str, slice]  # the same rows, by emitter
    structures: Mapping[str, Structure]  # of the emitters that have one. Their ids are their sites' numbers
    id: Ints
    mass: Floats
    inverse_mass: Floats  # zero while a particle is pinned, stuck or dying
    position: Floats  # at the start of the substep
    velocity: Floats
    acceleration: Floats  # zero until operators add to it
    free_position: Floats  # where forces alone take each particle by the end of the substep
    end_position: Floats  # the same at first. What is added here adds to the velocity too, over the duration
    end_velocity: Floats  # before that addition
    values: Mapping[str, Floats]  # what the node traced for its operator, and its memories, by name
    operators: Mapping[str, Operator]  # all that work in this step, in order. Complete once all have begun
    step_length: float
    threads: int
    report: Callable[[str, int], None]  # a warning on the node, with `{count}` where the running sum goes

    @cached_property
    def own(self) -> slice | NDArray[np.intp]:
        """Picks `rows` out of an array, with no copy if they are one run."""
        rows = self.rows
        return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows.astype(np.intp)

    def substeps_at(self, rate: float) -> int:
        """For so many in a second. A rate that rounding has put just over a whole number takes no more."""
        return math.ceil(rate * self.step_length - 1e-3)


class Operator:
    """Results depend only on the swarm: not on the thread count, nor on scratch kept from other steps."""

    def begin(self, swarm: Swarm) -> int:
        """Prepares for a step in which the node has particles. Returns how many substeps it needs."""
        self.swarm = swarm
        return 1

    def accelerate(self, duration: float) -> None:
        """Adds to `acceleration`, before forces move the particles."""

    def project(self, duration: float) -> None:
        """Corrects `end_position` or `end_velocity`, after forces and before colliders."""

    def finish(self) -> None:
        """After the last substep. Memories are kept as they stand then."""
