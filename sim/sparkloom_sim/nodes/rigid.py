"""Rigid bodies, ragdolls, and the joints between them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.random import scramble
from sparkloom_sim.expr.trace import ONE, ZERO, Expr, choose, maximum
from sparkloom_sim.expr.vectors import Value, Vec3
from sparkloom_sim.geometry import hulls, mannequin, solids
from sparkloom_sim.geometry.assets import load_mesh
from sparkloom_sim.geometry.joints import Joining
from sparkloom_sim.geometry.pose import Axes, Pose
from sparkloom_sim.geometry.rigs import Copies, Part, Rig, rigged
from sparkloom_sim.geometry.triangles import Triangles
from sparkloom_sim.nodes.colliders import Collider
from sparkloom_sim.nodes.declaration import Family, Port, Wire
from sparkloom_sim.nodes.flight import Event, Flight
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.nodes.particle import Hull, Particle
from sparkloom_sim.nodes.pins import Carrier
from sparkloom_sim.nodes.roles import Watcher
from sparkloom_sim.nodes.shapes import Shaped
from sparkloom_sim.nodes.sources import Built, Cause, Source
from sparkloom_sim.nodes.structures import Joined, SoftBody
from sparkloom_sim.nodes.walls import obstacles_near
from sparkloom_sim.params import FIXED, Choice, Colour, Number, Toggle, Vector
from sparkloom_sim.solvers.operator import Operator
from sparkloom_sim.solvers.rigid import records

_CORE = 0.5  # of a ball's radius. Colliders sweep this much of it, which catches what the solver misses


def _count(help: str) -> Number:
    return Number(1, help, low=1, high=1000, slider=(1, 10), whole=True, modes=FIXED, group="Copies")


def _bouncy(colliders: Iterable[Collider]) -> list[Collider]:
    return [collider for collider in colliders if collider.response == "bounce"]


class _Rigid(Built, Interaction, Watcher):
    """Solids whose particles keep their distances. All those of an effect collide with each other."""

    family = Family.EMITTER
    outputs = (*Source.outputs, Port("on_hit", Wire.EVENTS, "At a body's hardest impact in a step."))
    followers: ClassVar = {"gravity": {}, "plane_collider": {"friction": 0.5}, "surface": {}}
    projects = True
    company = "rigid bodies"
    memories_kept = (*records.CONTACT_LOADS, *records.FEELER, *records.HIT, records.BROKEN)

    position = Shaped.position.changed(default=(0, 2, 0), help="Where it starts.")
    rotation = Shaped.rotation.changed()
    columns, layers, rows = _count("Copies along X."), _count("Copies upwards."), _count("Copies along Z.")
    gap = Vector((0.02, 0, 0.02), "Between copies.", unit="m", modes=FIXED, group="Copies")
    jumble = Number(
        0, "Turns each copy at random by up to this.", unit="°", low=0, high=180, modes=FIXED, group="Copies"
    )
    velocity = Vector((0, 0, 0), "At the start. A range gives each copy its own.", unit="m/s", group="Motion")
    angular_velocity = Vector(
        (0, 0, 0), "Its spin about each axis, at the start.", unit="°/s", group="Motion"
    )
    friction = Number(
        0.5, "Against other bodies. On a collider, the collider's counts.",
        low=0, high=100, slider=(0, 1.5), group="Material",
    )  # fmt: skip
    restitution = Number(
        0.3,
        "How well it bounces. Of two things that meet, the lesser counts.",
        low=0,
        high=1,
        group="Material",
    )
    hit_speed = Number(
        0.5, "A slower impact is no event.", unit="m/s", low=0, slider=(0, 5), group="Material"
    )
    solver_rate = Joined.solver_rate.changed(
        default=480,
        help="The fewest substeps in a second. It takes more while a body spins fast.",
    )
    mass = Built.mass.changed(help="Of each copy, which also shares out any force in newtons.")
    lifetime = Built.lifetime.changed(help="How long each copy lives. When off, for ever.")
    start_rotation = spin = ZERO

    @property
    def size(self) -> Expr:  # type: ignore[override]
        return 2 * self._site[0]

    @property
    def _site(self) -> Sequence[Expr]:
        return self.structure().site_table[self.particle.id]

    def structure(self) -> Rig:
        raise NotImplementedError

    def _copies(self) -> Copies:
        columns, layers, rows = (round(self.stored(name)) for name in ("columns", "layers", "rows"))
        return Copies((columns, layers, rows), self.stored("gap"), self.stored("jumble"))

    def born(self, cause: Cause | None, site: Vec3 | None, gravity: Callable[[Particle], Vec3]) -> Particle:
        assert site is not None
        _, _, number, *pivot = self._site
        # A copy's particles share their random values, so that it moves and dies as one.
        copy = self.at(self.particle.replace(key=scramble(number.to_int() ^ self.salt("key"))))
        pose = Pose(copy.position, Axes.from_degrees(copy.rotation))
        spin, arm = copy.angular_velocity * (math.pi / 180), pose.axes.turn(site - Vec3(*pivot))
        return copy.born_at(pose.to_world(site)).replace(velocity=copy.velocity + spin.cross(arm))

    def hull(self) -> Hull:
        return Hull(self._site[0] * _CORE, ZERO)

    def changed(self, stored: Particle) -> Particle:
        return stored.replace(lifetime=choose(self.memory(records.BROKEN) > 0, ZERO, stored.lifetime))

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        return {name: getattr(self, name) for name in ("friction", "restitution", "solver_rate")}

    def for_substep(self, surroundings: Surroundings) -> dict[str, Value]:
        radius, reach, *_ = self._site
        colliders, stride = _bouncy(surroundings.colliders), self.particle.speed / self.solver_rate
        margin = choose(radius > 0, radius * (1.2 - _CORE) + stride, ZERO)
        walls = {f"wall {place}": wall for place, wall in enumerate(obstacles_near(colliders, margin))}
        feeler = self.particle.position + Vec3(*map(self.memory, records.FEELER))
        felt = [collider.at(self.particle.replace(position=feeler)) for collider in colliders]
        for wall in obstacles_near(felt, margin + choose(radius > 0, reach, ZERO), most=1):
            walls[records.FELT] = wall
        return {f"{key} {name}": getattr(wall, name) for key, wall in walls.items() for name in records.WALL}

    def watch(self, flight: Flight, until: Expr) -> None:
        def event() -> Event:
            particle = flight.at(flight.duration, Vec3(*where[:3]), flight.leg.end_velocity)
            return Event(particle, flight.duration, Vec3(*where[3:]), -ONE)

        speed, struck, *where = (flight.recall(self.id, name) for name in records.HIT)
        hits = (speed > maximum(self.hit_speed, 0)) & (until >= flight.duration)
        flight.fire(self.id, "on_hit", hits, event)
        for number, collider in enumerate(_bouncy(flight.life.each(Collider, self.particle)), start=1):
            flight.fire(collider.id, "on_hit", hits & struck.equals(number), event)

    @staticmethod
    def operator(settings: None) -> Operator:
        from sparkloom_sim.solvers.rigid.world import Bodies

        return Bodies()

    def check(self) -> str | None:
        self.structure()  # raises if it cannot be built
        return super().check()


class RigidBody(_Rigid):
    """A solid that tumbles, slides, rolls and stacks, or rows of them."""

    type = "rigid_body"
    synonyms = ("box", "crate", "brick", "dice", "domino", "debris", "stack", "solid", "prop")

    shape = Shaped.shape.changed(
        default="box", options=("box", "sphere", "capsule", "cylinder", "mesh"),
        help="Round shapes turn about Y.",
    )  # fmt: skip
    extent = SoftBody.extent.changed(default=(0.5, 0.5, 0.5))
    radius = SoftBody.radius.changed(default=0.25, help="From the centre.")
    height = SoftBody.height.changed(default=0.5)
    mesh, scale = SoftBody.mesh.changed(), SoftBody.scale.changed()
    resolution = Number(
        96, "Particles on its surface. More follow finer details.", low=12, high=2000, slider=(24, 400),
        whole=True, modes=FIXED, group="Shape", when={"shape": ("mesh",)},
    )  # fmt: skip

    def structure(self) -> Rig:
        if self.shape == "mesh":
            detail = self.stored("scale"), round(self.stored("resolution"))
            return _meshes(load_mesh(self.mesh), *detail, self._copies())
        if self.shape == "box" and max(map(abs, self.stored("extent"))) > 1e4:
            raise EffectError("a box may be at most 10 km each way.")
        return _primitives(tuple(map(self.stored, ("shape", "radius", "height", "extent"))), self._copies())

    def check(self) -> str | None:
        warning = super().check()
        if self.shape == "box" and min(map(abs, self.stored("extent"))) < solids.THINNEST:
            return "is thinner than a body can be, so it is made 1 mm thick."
        if self.shape == "mesh" and not hulls.is_watertight(load_mesh(self.mesh)):
            return "has a mesh that is not watertight, so it weighs and collides as a thin shell."
        return warning


@lru_cache(maxsize=16)
def _primitives(shape: tuple[Any, ...], copies: Copies) -> Rig:
    return rigged([Part(solids.primitive(*shape))], copies)


@lru_cache(maxsize=8)
def _meshes(triangles: Triangles, scale: tuple[float, ...], count: int, copies: Copies) -> Rig:
    return rigged([Part(*hulls.from_mesh(triangles, scale, count))], copies)


class Ragdoll(_Rigid):
    """A jointed mannequin that falls limply, and bends only as a person can."""

    type = "ragdoll"
    synonyms = ("mannequin", "dummy", "puppet", "character", "person", "figure")
    memories_kept = (*_Rigid.memories_kept, *records.JOINT_LOADS)

    height = Number(
        mannequin.HEIGHT, "From sole to crown.",
        unit="m", low=0.05, high=100, slider=(0.3, 3), modes=FIXED, group="Shape",
    )  # fmt: skip
    pose = Choice("standing", "How it starts, facing +Z.", options=mannequin.POSES, group="Shape")
    position = _Rigid.position.changed(help="Where its hips start.")
    joint_friction = Number(
        0.1, "From limp, at 0, to stiff enough to hold a limb out level, at 1.",
        low=0, high=1000, slider=(0, 2), group="Material",
    )  # fmt: skip
    restitution = _Rigid.restitution.changed(default=0.1)
    mass = _Rigid.mass.changed(default=70, slider=(1, 150))
    colour = Colour("#dcb183", "Its colour.", group="Particle")

    def structure(self) -> Rig:
        return mannequin.mannequin(self.stored("height"), self.pose, self._copies())

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        return super().for_step(surroundings) | {"joint friction": self.joint_friction * self.particle.mass}


def _angle(default: float, help: str, low: float = -360, high: float = 360, **options: Any) -> Number:
    return Number(default, help, unit="°", low=low, high=high, modes=FIXED, group="Limits", **options)


class Joint(Interaction):
    """Joins the two nearest rigid bodies that pass through it, or one to the world, with a pin or a hinge."""

    type = "joint"
    synonyms = ("hinge", "ball joint", "socket", "pivot", "door", "weld", "constraint", "angle limit")
    projects = True
    memories_kept = (records.ROLE, *records.JOINT_LOADS)

    kind = Choice("pin", "A pin turns every way, and a hinge only about its axis.", options=("pin", "hinge"))
    to = Choice(
        "nearest", "The second nearest body if one is within reach, or always the world.",
        options=("nearest", "world"),
    )  # fmt: skip
    position = Vector((-0.25, 2.25, 0), "Where it is when the bodies are born.", unit="m", modes=FIXED)
    axis = Vector(
        (0, 0, 1), "What a hinge turns about, and what a pin's limits are measured from.", modes=FIXED
    )
    reach = Number(
        1, "It joins only bodies that are born this near.", unit="m", low=0, slider=(0, 3), modes=FIXED
    )
    friction = Number(0, "The torque that it takes to turn it.", unit="N m", low=0, slider=(0, 10))
    collide = Toggle(False, "Whether its two bodies still collide with each other.")
    release = Carrier.release.changed()
    limited = Toggle(False, "Limits how far the lighter body turns about the axis.", group="Limits")
    lowest = _angle(-45, "Clockwise, seen from the axis's tip, is below zero.", when={"limited": (True,)})
    highest = _angle(45, "With the same as the lowest, it cannot turn.", when={"limited": (True,)})
    swing = _angle(45, "Limits how far the axis may tilt.", 0, 170, optional=True, when={"kind": ("pin",)})

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        midway = self.time + self.graph.clock.step_length * 0.5
        holds = (midway < self.release).to_float() if self.is_on("release") else ONE
        return {"home": self.particle.birth_position, "friction": self.friction, "holds": holds}

    def settings(self) -> Hashable:
        low, high = sorted(map(self.stored, ("lowest", "highest")))
        is_hinge, axis = self.kind == "hinge", self.stored("axis")
        return Joining(
            position=tuple(map(float, self.stored("position"))),
            axis=axis if self._has_axis else (0, 0, 1),
            is_hinge=is_hinge,
            swing=None if is_hinge else self.stored("swing"),
            twist=(low, high) if self.limited else None,
            collides=self.collide,
            to_world=self.to == "world",
            reach=self.stored("reach"),
        )

    @property
    def _has_axis(self) -> bool:
        return math.hypot(*self.stored("axis")) > 1e-12

    @staticmethod
    def operator(settings: Joining) -> Operator:
        from sparkloom_sim.solvers.rigid import world

        return world.Joint(settings)

    def check(self) -> str | None:
        low, high = sorted(map(self.stored, ("lowest", "highest")))
        if not self._has_axis:
            return "has an axis of no length, so it uses Z."
        if self.limited and not low <= 0 <= high:
            return "has limits that leave out 0°, the pose at birth, so its bodies jump into them."
        return super().check()
