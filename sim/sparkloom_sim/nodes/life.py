"""Nodes that end a particle's life, and nodes that make events of it."""

from sparkloom_sim.expr.control import repeat
from sparkloom_sim.expr.trace import ZERO, Expr, floor, maximum
from sparkloom_sim.expr.vectors import TINY
from sparkloom_sim.geometry.shape import Segment
from sparkloom_sim.nodes.declaration import PARTICLES, Family, Port, Wire
from sparkloom_sim.nodes.flight import Event, Flight
from sparkloom_sim.nodes.roles import Killer, Watcher
from sparkloom_sim.nodes.shapes import SHAPES, Shaped
from sparkloom_sim.params import Choice, Number

MOST_PATH_EVENTS = 256  # from one particle in one step


class Kill(Killer):
    """Ends a particle's life when it has faded, is too slow or too fast, or meets a wired condition."""

    type = "kill"
    synonyms = ("die", "remove", "cull", "death")

    when = Choice("faded", "What ends it.", options=("faded", "slower", "faster", "condition"))
    opacity = Number(
        0.01,
        "It dies on fading below this, but not while fading in.",
        low=0,
        high=1,
        when={"when": ("faded",)},
    )
    speed = Number(
        0.1,
        "It dies beyond this speed.",
        unit="m/s",
        low=0,
        slider=(0, 20),
        when={"when": ("slower", "faster")},
    )
    condition = Number(0, "It dies when this is above zero.", slider=(0, 1), when={"when": ("condition",)})

    def is_fatal(self, flight: Flight) -> Expr:
        particle = self.particle
        if self.when == "faded":
            return (particle.opacity < self.opacity) & (particle.opacity < flight.start.opacity)
        if self.when == "condition":
            return self.condition > 0
        return particle.speed < self.speed if self.when == "slower" else particle.speed > self.speed


class KillZone(Killer, Shaped):
    """Ends the life of particles that enter a shape, however fast and thin, or that leave it."""

    type = "kill_zone"
    synonyms = ("sink", "bounds", "region", "volume")

    when = Choice("inside", "Where particles die.", options=("inside", "outside"))
    shape = Shaped.shape.changed(
        options=tuple(shape for shape in SHAPES if shape not in ("point", "line", "image"))
    )
    width = image = None  # type: ignore[assignment]

    def is_fatal(self, flight: Flight) -> Expr:
        shape, pose, here = self.geometry(), self.pose(), self.particle.position
        start, end = self.at(flight.start).pose().to_local(flight.stored.position), pose.to_local(here)
        distance = shape.nearest(end).distance
        if self.when == "outside":
            return distance > 0
        path = Segment(start, end, ZERO, shape.skin(start.map(abs) + end.map(abs) + pose.position.map(abs)))
        return (distance <= 0) | shape.sweep(path).hit


class ConditionEvent(Watcher):
    """Fires an event each time that a wired condition comes true for a particle."""

    type = "condition_event"
    family = Family.LIFE
    synonyms = ("trigger", "when", "if")
    outputs = (PARTICLES, Port("on_condition", Wire.EVENTS, "When the condition comes true."))

    condition = Number(0, "True when above zero. Wire a Compare or a Region here.", slider=(0, 1))

    def watch(self, flight: Flight, until: Expr) -> None:
        flight.fire_on_rise(self.id, "on_condition", lambda particle: self.at(particle).condition > 0, until)


class PathEvent(Watcher):
    """Fires events along each particle's path, evenly in time or in distance."""

    type = "path_event"
    family = Family.LIFE
    synonyms = ("trail", "trigger", "tick", "interval")
    outputs = (PARTICLES, Port("on_path", Wire.EVENTS, "At each interval along the path."))

    per_second = Number(20, "Events in each second of life.", unit="1/s", low=0, high=1e6, slider=(0, 200))
    per_metre = Number(0, "Events in each metre of travel.", unit="1/m", low=0, high=1e6, slider=(0, 50))

    def watch(self, flight: Flight, until: Expr) -> None:
        leg = flight.leg
        travel = (leg.position - flight.stored.position).length() + (leg.end_position - leg.position).length()
        gain = self.per_second * flight.duration + self.per_metre * travel
        owed = flight.recall(self.id, "owed") + (0.5 if flight.newborn else 0)
        total = owed + gain
        flight.remember(self.id, "owed", total - floor(total))
        due = floor(owed + gain * (until / maximum(flight.duration, TINY)))

        def fire(count: Expr) -> tuple[Expr, Expr]:
            count = count + 1
            elapsed = flight.duration * ((count - owed) / gain)
            flight.fire(
                self.id, "on_path", count <= due, lambda: Event(flight.along(elapsed), elapsed, ordinal=count)
            )
            return count, count < due

        repeat(due > 0, ZERO, fire, MOST_PATH_EVENTS)
        message = f"dropped {{count:,}} events: one particle makes at most {MOST_PATH_EVENTS} in a step."
        flight.report(self.id, message, due > MOST_PATH_EVENTS, due - MOST_PATH_EVENTS)
