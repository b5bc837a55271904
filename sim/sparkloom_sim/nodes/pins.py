"""Holding particles, and carrying them along."""

from __future__ import annotations

from sparkloom_sim.expr.trace import FALSE, Expr, maximum
from sparkloom_sim.expr.vectors import ORIGIN, TINY, Vec3, select
from sparkloom_sim.nodes.declaration import Family
from sparkloom_sim.nodes.flight import Flight, Leg
from sparkloom_sim.nodes.interaction import Holder
from sparkloom_sim.nodes.shapes import Placed, Shaped
from sparkloom_sim.params import Number


class Carrier(Holder, Placed):
    """Chooses particles at their birth, and from then on keeps them where they were in its own frame."""

    release = Number(2, "When it lets go.", unit="s", low=0, slider=(0, 10), optional=True)

    def takes(self) -> Expr:
        """Whether to hold `self.particle`, which is newborn."""
        raise NotImplementedError

    def holds(self, flight: Flight) -> Expr:
        takes = self.at(flight.start).takes()
        if takes.is_constant(False):
            return FALSE
        taken = self._since_birth(flight, "held", takes.to_float()) > 0
        return taken & (self.time < self.release) if self.is_on("release") else taken

    def _since_birth(self, flight: Flight, name: str, value: Expr) -> Expr:
        if not flight.newborn:
            return flight.recall(self.id, name)
        flight.remember(self.id, name, value)
        return value

    def constrain(self, flight: Flight) -> Leg:
        leg, start = flight.leg, self.at(flight.start)
        place, velocity = leg.position, ORIGIN
        if self.moves:
            before, after = start.pose(), self.pose()
            local = zip("xyz", before.to_local(place), before.scale, strict=True)
            anchor = Vec3(
                *[self._since_birth(flight, f"anchor.{axis}", part / scale) for axis, part, scale in local]
            )
            place = after.to_world(anchor * after.scale)
            velocity = select(
                flight.duration > 0,
                (place - leg.position) / maximum(flight.duration, TINY),
                self.velocity_at(anchor * after.scale),
            )
        return select(start.holds(flight), leg._replace(end_position=place, end_velocity=velocity), leg)


class Pin(Carrier, Shaped):
    """Holds the particles that are born in a shape, and carries them as it moves."""

    type = "pin"
    family = Family.INTERACTION
    synonyms = ("anchor", "attach", "fix", "hold", "nail", "grab")

    radius = Shaped.radius.changed(default=0.1)
    margin = Number(0.001, "It also holds those this near to the shape.", unit="m", low=0, slider=(0, 0.5))

    def takes(self) -> Expr:
        return self.nearest(self.particle.position).distance <= self.margin
