"""The roles of the nodes at which a stream of particles begins."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from sparkloom_sim.expr.vectors import Vec3
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.nodes.declaration import PARTICLES, Family, NodeType, Port, Wire
from sparkloom_sim.nodes.particle import Particle
from sparkloom_sim.params import FIXED, Number

MOST_PARTICLES = 20_000_000  # alive at once, in one emitter
MOST_IN_A_CYCLE = 1_000_000  # the same, where an emitter's events lead back to itself and it has no cap


class Cause(NamedTuple):
    """What a triggered birth knows of its event."""

    parent: Particle
    normal: Vec3


class Source(NodeType):
    family = Family.EMITTER
    inputs: ClassVar[tuple[Port, ...]] = ()
    outputs: ClassVar[tuple[Port, ...]] = (
        PARTICLES,
        Port("on_birth", Wire.EVENTS, "When one of its particles is born."),
        Port("on_death", Wire.EVENTS, "When one of its particles dies, of whatever cause."),
    )

    @property
    def triggered(self) -> bool:
        return False

    @property
    def has_sites(self) -> bool:
        """Whether its particles' places are listed beforehand."""
        raise NotImplementedError

    @property
    def most_alive(self) -> int | None:
        return None

    def born(self, cause: Cause | None, site: Vec3 | None, gravity: Callable[[Particle], Vec3]) -> Particle:
        raise NotImplementedError


class Built(Source):
    """Makes all its particles at once, one for each site of a structure."""

    start = Number(0, "When it appears.", unit="s", low=0, slider=(0, 10), modes=FIXED, group="Timing")

    @property
    def has_sites(self) -> bool:
        return True

    def structure(self) -> Structure:
        """Read parameters with `stored`. It is asked for on every edit, so cache what is slow."""
        raise NotImplementedError
