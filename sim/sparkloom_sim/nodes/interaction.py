"""The role of a node that acts between particles. It traces what its operator needs to know of each one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from sparkloom_sim.expr.trace import Expr, column
from sparkloom_sim.expr.vectors import ORIGIN, Value
from sparkloom_sim.nodes.declaration import Family, NodeType
from sparkloom_sim.nodes.flight import Flight, memory
from sparkloom_sim.nodes.particle import Hull, Particle
from sparkloom_sim.nodes.roles import Constraint, Push
from sparkloom_sim.solvers.operator import Operator

if TYPE_CHECKING:
    from sparkloom_sim.nodes.colliders import Collider


class Surroundings(NamedTuple):
    """The rest of a particle's path."""

    colliders: Sequence[Collider]
    pushes: Sequence[Push]
    lead: float  # the share of a substep's travel after which forces are taken, so as to keep energy

    @property
    def pull(self) -> Expr:
        """How hard forces would accelerate the particle from rest."""
        return sum((push.at(ORIGIN) for push in self.pushes), ORIGIN).length()


class Interaction(NodeType):
    """Acts jointly on every emitter whose particles pass through it."""

    family = Family.INTERACTION

    projects: ClassVar[bool] = False  # whether its operator corrects positions, rather than only accelerating
    company: ClassVar[str] = ""  # all nodes that name the same one are solved together, however wired
    memories_kept: ClassVar[tuple[str, ...]] = ()  # numbers kept for each particle, as `Flight.recall` reads

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        """Values of `self.particle` at the start of each step, which the operator finds in `values`."""
        return {}

    def for_substep(self, surroundings: Surroundings) -> dict[str, Value]:
        """The same, at the start of each substep."""
        return {}

    def changed(self, stored: Particle) -> Particle:
        """`stored` with any attributes that the operator's step has changed, as `self.memory` tells."""
        return stored

    def memory(self, name: str) -> Expr:
        return column(memory(self.id, name))

    def hull(self) -> Hull:
        """How `self.particle` meets colliders."""
        return self.particle.hull

    def settings(self) -> Hashable:
        """All else that the operator depends on. Read it with `stored`."""
        return None

    @staticmethod
    def operator(settings: Any) -> Operator:
        """Import the operator's module here, so that only effects that need it load Numba."""
        raise NotImplementedError

    def check(self) -> str | None:
        if self.graph.clock.loop_steps is not None:
            return "makes particles act on each other, which never repeats: each loop starts them again."
        return super().check()


class Holder(Constraint):
    """A constraint that takes over some particles, which no interaction may then move."""

    def holds(self, flight: Flight) -> Expr:
        raise NotImplementedError
