"""The roles of the nodes at which a stream of particles begins."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from sparkloom_sim.expr.trace import Expr, clamp, floor, traced
from sparkloom_sim.expr.vectors import Rgba, Vec3
from sparkloom_sim.geometry.structure import Structure
from sparkloom_sim.nodes.declaration import PARTICLES, Family, NodeType, Port, Wire
from sparkloom_sim.nodes.flight import Flight
from sparkloom_sim.nodes.particle import Particle
from sparkloom_sim.params import FIXED, Colour, Number
from sparkloom_sim.params.kinds import LARGEST

MOST_PARTICLES = 20_000_000  # alive at once, in one emitter
MOST_IN_A_CYCLE = 1_000_000  # the same, where an emitter's events lead back to itself and it has no cap


class Cause(NamedTuple):
    """What a triggered birth knows of its event."""

    parent: Particle
    normal: Vec3


class Traits(NodeType):
    lifetime = Number(2, "How long it lives.", unit="s", low=0, slider=(0, 10), group="Particle")
    size = Number(0.1, "Its width.", unit="m", low=0, slider=(0, 1), group="Particle")
    colour = Colour("#ffffff", "Its colour.", group="Particle")
    opacity = Number(1, "Multiplies the colour's alpha.", low=0, high=1, group="Particle")
    mass = Number(
        1,
        "Heavier particles feel drag and springs less.",
        unit="kg",
        low=1e-6,
        slider=(0.01, 10),
        group="Particle",
    )
    weight = Number(
        1, "Multiplies gravity. Below zero, it rises.", low=-1e6, slider=(-2, 2), group="Particle"
    )
    start_rotation = Number(
        0, "Its rotation at birth.", unit="°", low=-1e6, high=1e6, slider=(-180, 180), group="Particle"
    )
    spin = Number(
        0, "How fast it rotates.", unit="°/s", low=-1e6, high=1e6, slider=(-720, 720), group="Particle"
    )
    owner = Number(
        0,
        "A tag of your own, for wired maths and exports.",
        low=-1e6,
        high=1e6,
        slider=(0, 10),
        whole=True,
        group="Particle",
    )

    def with_traits(self, colour: Rgba, size: Expr) -> Particle:
        return self.particle.replace(
            lifetime=self.lifetime,
            size=size,
            colour=colour.with_alpha(clamp(colour.alpha * self.opacity)),
            mass=self.mass,
            weight=self.weight,
            rotation=self.start_rotation,
            spin=self.spin,
            owner=floor(self.owner + 0.5),
        )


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

    @property
    def expects_cap(self) -> bool:
        """Whether dropping births at `most_alive` is meant, and needs no warning."""
        return False

    def born(self, cause: Cause | None, site: Vec3 | None, gravity: Callable[[Particle], Vec3]) -> Particle:
        raise NotImplementedError

    def shown(self, flight: Flight) -> dict[str, Expr]:
        """Further attributes of its particles, from what it remembers."""
        return {}


class Built(Traits, Source):
    """Makes all its particles at once, one for each site of a structure."""

    # The nodes that an editor adds after it, so that it shows at once. The last is its renderer.
    followers: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "gravity": {},
        "plane_collider": {},
        "surface": {},
    }

    start = Number(0, "When it appears.", unit="s", low=0, slider=(0, 10), modes=FIXED, group="Timing")
    lifetime = Traits.lifetime.changed(
        help="How long each particle lives. When off, for ever.", optional=True, default=None
    )
    mass = Traits.mass.changed(help="Of the whole, which also shares out any force in newtons.")

    @property
    def has_sites(self) -> bool:
        return True

    def structure(self) -> Structure:
        """Read parameters with `stored`. It is asked for on every edit, so cache what is slow."""
        raise NotImplementedError

    def born_at(self, position: Vec3) -> Particle:
        """A still particle with its traits, and its site's share of the mass."""
        placed = self.at(self.particle.replace(position=position, birth_position=position))
        particle = placed.with_traits(placed.colour, placed.size)
        return particle.replace(
            lifetime=particle.lifetime if self.is_on("lifetime") else traced(LARGEST),
            share=self.structure().table[particle.id][0],
        )
