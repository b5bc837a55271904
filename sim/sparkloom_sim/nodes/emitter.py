"""The emitter: where particles start, how they set off, and what they are like."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from sparkloom_sim.expr.trace import Expr
from sparkloom_sim.expr.vectors import UP, Vec3
from sparkloom_sim.geometry.picture import Picture
from sparkloom_sim.geometry.pose import Axes
from sparkloom_sim.geometry.shape import Sample
from sparkloom_sim.nodes.declaration import NodeType, Port, Wire
from sparkloom_sim.nodes.emission import Emission, Timing
from sparkloom_sim.nodes.flight import Flight, Leg
from sparkloom_sim.nodes.particle import Particle
from sparkloom_sim.nodes.roles import Constraint
from sparkloom_sim.nodes.shapes import SHAPES, Shaped
from sparkloom_sim.nodes.sources import Cause, Source, Traits
from sparkloom_sim.params import Choice, Number, Param, Toggle, Vector

_ONLY_UNTRIGGERED = frozenset({"rate", "variance", "per_metre", "repeat", "fill"})
_ONLY_TRIGGERED = frozenset({"chance", "inherit_colour", "inherit_size"})


class _Place(Shaped):
    shape = Shaped.shape.changed(default="point")
    position = Shaped.position.changed(
        help="Where the shape's centre is. With a trigger, an offset from the event."
    )
    surface = Toggle(
        False,
        "Only on the surface, or on the outline of a flat shape.",
        group="Shape",
        when={"shape": set(SHAPES) - {"point", "line", "plane", "blob", "image"}},
    )


class _Launch(NodeType):
    aim = Choice(
        "direction",
        "Sets off along the direction, the shape's normal or the event's, or so as to reach a target.",
        options=("direction", "shape_normal", "event_normal", "target"),
        group="Velocity",
    )
    direction = Vector(
        (0, 1, 0), "The cone's axis. It turns with the shape.", group="Velocity", when={"aim": ("direction",)}
    )
    target = Vector(
        (3, 0, 0),
        "The point to reach, allowing for gravity.",
        unit="m",
        group="Velocity",
        when={"aim": ("target",)},
    )
    flight_time = Number(
        1,
        "When to reach the target.",
        unit="s",
        low=1e-3,
        slider=(0.1, 5),
        group="Velocity",
        when={"aim": ("target",)},
    )
    spread = Number(
        20, "The cone's half angle. 180 is every direction.", unit="°", low=0, high=180, group="Velocity"
    )
    speed = Number(
        3,
        "At birth.",
        unit="m/s",
        slider=(0, 20),
        group="Velocity",
        when={"aim": ("direction", "shape_normal", "event_normal")},
    )
    inherit_velocity = Number(
        0,
        "The share it takes of the emitter's velocity, and of its parent's.",
        slider=(0, 1),
        group="Velocity",
    )
    space = Choice(
        "world",
        "In local space, particles move along with the emitter.",
        options=("world", "local"),
        group="Velocity",
    )


class _Traits(Traits):
    chance = Number(1, "The share of events that make particles.", low=0, high=1, group="Trigger")
    inherit_colour = Toggle(False, "Multiplies the colour by the parent's at the event.", group="Trigger")
    inherit_size = Toggle(False, "Makes the size a multiple of the parent's at the event.", group="Trigger")


class Emitter(Emission, _Traits, _Launch, _Place, Timing, Source, Constraint):
    """Makes particles: steadily, in bursts, along its path, or on the events of other particles."""

    type = "emitter"
    synonyms = ("source", "spawn", "burst", "birth", "child", "sub-emitter")
    inputs = (Port("trigger", Wire.EVENTS, "Emits a burst at each event, instead of on its own."),)

    @classmethod
    def relevant(cls, params: Mapping[str, Any], wired: frozenset[str]) -> list[Param[Any]]:
        if "trigger" not in wired:
            return [param for param in super().relevant(params, wired) if param.name not in _ONLY_TRIGGERED]
        shown = super().relevant({**params, "fill": None}, wired)
        return [param for param in shown if param.name not in _ONLY_UNTRIGGERED]

    @property
    def triggered(self) -> bool:
        return self.graph.is_wired(self.id, "trigger")

    @property
    def has_sites(self) -> bool:
        return not self.triggered and self.stored("fill") is not None

    @property
    def most_alive(self) -> int | None:
        return self.stored("cap")  # type: ignore[no-any-return]

    @property
    def expects_cap(self) -> bool:
        return self.most_alive is not None and not self.stored("warn_at_cap")

    def check(self) -> str | None:
        super().check()
        idle = all(
            self.stored(name) == 0 and not self.graph.is_wired(self.id, name) for name in self._sources()
        )
        if self.triggered and self.stored("fill") is not None:
            return "has a trigger, so it makes its burst and ignores its fill."
        if idle and (self.triggered or self.stored("fill") is None):
            return f"emits nothing: raise its {' or '.join(self._sources()[:2])}."
        if self.stored("stop") is not None and self.stored("stop") <= self.stored("start"):
            return "emits nothing: it stops before it starts."
        if reason := self._missed_by_loop():
            return f"emits nothing: {reason}"
        if self.per_screen_area and self.graph.camera(self.particle) is None:
            return "per screen area needs a Camera node, so it is ignored."
        if self.per_screen_area and self.shape == "point":
            return "emits nothing: a point covers no screen area."
        if self.aim == "event_normal" and not self.triggered:
            return "aims along an event's normal, but has no trigger, so it aims up."
        return None

    def _missed_by_loop(self) -> str | None:
        clock = self.graph.clock
        if clock.loop_steps is None:
            return None
        seconds = clock.loop_steps / clock.steps_per_second - self.stored("start")
        if seconds <= 0:
            return "it starts after the loop has ended."
        others = [name for name in self._sources() if name != "rate"]
        if (
            self.triggered
            or self.is_on("fill")
            or any(self.stored(name) or self.varies(name) for name in others)
        ):
            return None
        rate = None if self.varies("rate") else self.stored("rate")
        return (
            "its rate gives less than one birth in a loop."
            if isinstance(rate, float) and rate * seconds < 0.5
            else None
        )

    def _sources(self) -> tuple[str, ...]:
        return ("burst",) if self.triggered else ("rate", "burst", "per_metre", "variance")

    def births_for_event(self) -> Expr:
        """`self.particle` is the parent, with the event's own key."""
        accepted = (self.dice("chance").unit() < self.chance) & (self.time >= self.start)
        if self.is_on("stop"):
            accepted = accepted & (self.time < self.stop)
        return self.births_in_burst() * accepted.to_float()

    def born(self, cause: Cause | None, site: Vec3 | None, gravity: Callable[[Particle], Vec3]) -> Particle:
        """A new particle, at a lattice `site` or else anywhere in the shape.

        Wired parameters see the particle as far as it is made: first its place, then its traits.
        """
        pose, sample = self.pose(), self._sample(site)
        position = pose.to_world(sample.position)
        carried = self.velocity_at(sample.position) if self.space == "world" else Vec3(0, 0, 0)
        if cause:
            position, carried = position + cause.parent.position, carried + cause.parent.velocity
        placed = self.at(self.particle.replace(position=position, birth_position=position))
        particle = placed._with_traits(cause, sample)
        velocity = self.at(particle)._launch(cause, pose.axes, sample.normal, gravity(particle))
        return particle.replace(velocity=velocity + carried * self.inherit_velocity)

    def _sample(self, site: Vec3 | None) -> Sample:
        shape = self.geometry()
        if site is None:
            return shape.sample(self.dice("shape"), self.surface)
        normal = shape.nearest(site).normal if shape.solid or self.shape == "mesh" else UP
        return Sample(site, normal, shape.colour_at(site) if isinstance(shape, Picture) else None)

    def _with_traits(self, cause: Cause | None, sample: Sample) -> Particle:
        colour, size = self.colour, self.size
        if sample.colour is not None:
            colour = colour * sample.colour
        if cause and self.inherit_colour:  # a parent that faded out has visible children
            colour = colour * cause.parent.colour.with_alpha(1)
        if cause and self.inherit_size:
            size = size * cause.parent.size
        return self.with_traits(colour, size)

    def _launch(self, cause: Cause | None, axes: Axes, shape_normal: Vec3, gravity: Vec3) -> Vec3:
        speed = self.speed
        if self.aim == "target":
            time = self.flight_time
            axis = (self.target - self.particle.position) / time - gravity * (time * 0.5)
            speed = axis.length()
        elif self.aim == "event_normal":
            axis = cause.normal if cause else UP
        else:
            axis = axes.turn(self.direction if self.aim == "direction" else shape_normal)
        return Axes.along(axis.unit(UP)).turn(self.dice("direction").direction(self.spread)) * speed

    def constrain(self, flight: Flight) -> Leg:
        leg = flight.leg
        if self.space == "world" or not self.moves:
            return leg
        before, after = self.at(flight.start).pose(), self.pose()
        turned = after.axes.turn(before.axes.turn_back(leg.end_velocity))
        return leg._replace(end_position=before.carry(leg.end_position, after), end_velocity=turned)
