"""Colliders. Each answers geometry only: `collision` finds the earliest hit and `response` acts on it."""

from __future__ import annotations

from typing import Any

from sparkloom_sim.expr.trace import Expr, maximum, minimum
from sparkloom_sim.expr.vectors import ORIGIN, TINY, UP, select
from sparkloom_sim.geometry.flat import Plane, Rectangle
from sparkloom_sim.geometry.pose import Axes, Pose
from sparkloom_sim.geometry.shape import Hollow, Shape
from sparkloom_sim.nodes.declaration import PARTICLES, Family, Port, Wire
from sparkloom_sim.nodes.flight import Flight
from sparkloom_sim.nodes.materials import Solid
from sparkloom_sim.nodes.roles import Push, Watcher
from sparkloom_sim.nodes.shapes import SHAPES, Shaped
from sparkloom_sim.params import Choice, Number, Toggle, Vector

_SOLIDS = ("sphere", "box", "capsule", "cylinder", "cone")
_IF_VISIBLE = {"visible": (True,)}


def _for(*responses: str) -> dict[str, Any]:
    return {"group": "Response", "when": {"response": responses}}


class _Visible(Solid):
    visible = Toggle(False, "Draws it as a solid object.", group="Surface")
    colour = Solid.colour.changed(when=_IF_VISIBLE)
    gloss = Solid.gloss.changed(when=_IF_VISIBLE)
    glow = Solid.glow.changed(when=_IF_VISIBLE)
    mottle = Solid.mottle.changed(when=_IF_VISIBLE)
    mottle_size = Solid.mottle_size.changed(when=_IF_VISIBLE)

    def presented(self) -> dict[str, Any]:
        return super().presented() if self.visible else {}


class Collider(_Visible, Watcher):
    family = Family.COLLIDER
    outputs = (PARTICLES, Port("on_hit", Wire.EVENTS, "At each impact. A resting particle has none."))

    response = Choice(
        "bounce", "What a hit does.", options=("bounce", "kill", "stick", "soft"), group="Response"
    )
    restitution = Number(
        0.5,
        "The share of its closing speed that a particle keeps.",
        low=0,
        high=2,
        slider=(0, 1),
        **_for("bounce"),
    )
    friction = Number(
        0.2, "Coulomb friction, in impacts and in sliding.", low=0, slider=(0, 2), **_for("bounce", "soft")
    )
    damping = Number(
        0, "The share of its speed along the surface that an impact takes.", low=0, high=1, **_for("bounce")
    )
    roughness = Number(0, "Scatters the direction of a bounce.", low=0, high=1, **_for("bounce"))
    life_loss = Number(
        0.25,
        "The share of its lifetime that an impact takes.",
        low=0,
        high=1,
        optional=True,
        **_for("bounce"),
    )
    stiffness = Number(
        500, "Force for each metre of depth.", unit="N/m", low=0, slider=(0, 2000), **_for("soft")
    )
    cushioning = Number(
        15, "Force for each m/s of sinking or rising.", unit="kg/s", low=0, slider=(0, 60), **_for("soft")
    )
    particle_radius = Number(
        0.5, "Collides as a ball, with this share of its size as radius, instead of as a point.",
        unit="× size", low=0, slider=(0, 1), optional=True, group="Response",
    )  # fmt: skip

    @property
    def ball_radius(self) -> Expr:
        particle = self.particle
        return particle.size * self.particle_radius if self.is_on("particle_radius") else particle.hull.radius

    def depth(self) -> Expr:
        return self.ball_radius - self.nearest(self.particle.position).distance

    def cushion(self) -> Push:
        """The `soft` response. Its spring and damper are held to what one step can follow."""
        particle, rate = self.particle, self.graph.clock.rate
        distance, normal = self.nearest(particle.position)
        depth = self.ball_radius - distance
        velocity = particle.velocity - self.velocity_at(self.pose().to_local(particle.position))
        spring = minimum(self.stiffness / particle.mass, rate * rate) * depth
        pressure = maximum(spring - minimum(self.cushioning / particle.mass, rate) * velocity.dot(normal), 0)
        sliding = velocity.across(normal)
        rubbing = sliding * minimum(self.friction * pressure / maximum(sliding.length(), TINY), rate)
        return Push(select(depth > 0, normal * pressure - rubbing, ORIGIN))

    def watch(self, flight: Flight, until: Expr) -> None:
        if self.response == "soft":
            flight.fire_on_rise(
                self.id, "on_hit", lambda particle: self.at(particle).depth() > 0, until,
                lambda particle: self.at(particle).nearest(particle.position).normal,
            )  # fmt: skip


class PlaneCollider(Collider):
    """An endless floor or wall, solid behind."""

    type = "plane_collider"
    synonyms = ("ground", "floor", "wall", "bounce")

    position = Vector((0, 0, 0), "A point on the plane.", unit="m")
    normal = Vector((0, 1, 0), "The way that it faces.")

    def geometry(self) -> Shape:
        return Plane(UP if self.varies("normal") else self.normal.unit(UP), Rectangle(ORIGIN))

    def pose(self) -> Pose:
        # A plane that keeps its normal needs no rotation, which saves the work of turning every particle.
        return Pose(self.position, Axes.along(self.normal.unit(UP)) if self.varies("normal") else Axes())


class _Primitive(Shaped):
    shape = Shaped.shape.changed(options=(*_SOLIDS, "rectangle", "disc", "triangle"))
    radius = Shaped.radius.changed(help="From the centre.")
    container = Toggle(False, "Keeps particles in instead of out.", group="Shape", when={"shape": _SOLIDS})
    width = thickness = mesh = scale = image = None  # type: ignore[assignment]

    def geometry(self) -> Shape:
        shape = super().geometry()
        return Hollow(shape) if self.container and shape.solid else shape


class ShapeCollider(_Primitive, Collider):
    """A sphere, box, capsule, cylinder or cone, from outside or as a container, or a flat piece."""

    type = "shape_collider"
    synonyms = (*_Primitive.shape.options, "container", "obstacle", "bounce")


class MeshCollider(Collider):
    """A triangle mesh. Both sides stop particles, so it may be thin, open, or a container."""

    type = "mesh_collider"
    synonyms = ("model", "obj", "gltf", "terrain", "bounce")

    mesh = Shaped.mesh.changed(when={})
    position = Shaped.position.changed(help="Where the mesh's origin is.")
    rotation = Shaped.rotation.changed()
    scale = Shaped.scale.changed(when={})

    def geometry(self) -> Shape:
        return SHAPES["mesh"](self)

    def pose(self) -> Pose:
        return Pose(self.position, Axes.from_degrees(self.rotation), self.scale)
