"""Sources whose particles are joined: rope, hair, cloth and soft bodies."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, ClassVar

from sparkloom_sim.errors import EffectError
from sparkloom_sim.expr.control import repeat
from sparkloom_sim.expr.maths import cos_turns
from sparkloom_sim.expr.random import Dice, scramble
from sparkloom_sim.expr.trace import FALSE, ONE, TRUE, ZERO, Expr, floor, uniform
from sparkloom_sim.expr.vectors import ORIGIN, UP, Rgba, Value, Vec3
from sparkloom_sim.geometry import sheets, soft, strands
from sparkloom_sim.geometry.assets import load_mesh
from sparkloom_sim.geometry.flat import Point
from sparkloom_sim.geometry.pose import Axes, Pose
from sparkloom_sim.geometry.shape import Shape
from sparkloom_sim.geometry.structure import TORN, Structure
from sparkloom_sim.nodes.declaration import Family, Port, Wire
from sparkloom_sim.nodes.flight import Event, Flight
from sparkloom_sim.nodes.interaction import Interaction, Surroundings
from sparkloom_sim.nodes.particle import Hull, Particle
from sparkloom_sim.nodes.pins import Carrier
from sparkloom_sim.nodes.roles import Watcher
from sparkloom_sim.nodes.shapes import Shaped
from sparkloom_sim.nodes.sources import Built, Cause, Source
from sparkloom_sim.params import FIXED, Choice, Number, Vector
from sparkloom_sim.solvers.operator import Operator
from sparkloom_sim.solvers.structures import SOLVER_RATE, Tethering

KEYED = frozenset({"keys"})  # one value for the whole structure
_MATERIAL: dict[str, Any] = {"modes": KEYED, "group": "Material"}
_SIZE: dict[str, Any] = {"unit": "m", "low": 1e-3, "high": 1e4, "slider": (0.1, 10), "modes": FIXED}
_SKIN = 0.05  # the stiffness of a soft body's skin, against its firmness
_COUNT: dict[str, Any] = {"whole": True, "modes": FIXED}


class Joined(Carrier, Built, Interaction):
    """A structure that the constraint solver holds together. Its own pins follow its keyframes."""

    family = Family.EMITTER
    projects = True

    position = Shaped.position.changed(default=(0, 2, 0), modes=KEYED)
    rotation = Shaped.rotation.changed(modes=KEYED)
    release = Carrier.release.changed(help="When its pins let go.", group="Timing")
    damping = Number(0.5, "Calms swinging and wobbling, but not a fall.", unit="1/s", low=0, **_MATERIAL)
    solver_rate = Number(
        SOLVER_RATE, "The fewest substeps in a second. The solver takes more where it needs them.",
        unit="1/s", low=30, high=7680, slider=(120, 1920), **_MATERIAL,
    )  # fmt: skip

    def geometry(self) -> Shape:
        return Point()

    def pose(self) -> Pose:
        return Pose(self.position, Axes.from_degrees(self.rotation))

    def born(self, cause: Cause | None, site: Vec3 | None, gravity: Callable[[Particle], Vec3]) -> Particle:
        assert site is not None
        return self.born_at(self.pose().to_world(site))

    def takes(self) -> Expr:
        structure = self.structure()
        return structure.table[self.particle.id][1] > 0 if len(structure.pinned) else FALSE

    def hull(self) -> Hull:
        return Hull(self.particle.size * 0.5, ZERO)

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        names = ("solver_rate", "damping", "stiffness", "shear_stiffness", "bend_length", "strength")
        values = {name: getattr(self, name) for name in names if name in self.params and self.is_on(name)}
        return values | ({"propped": ONE} if surroundings.colliders else {})

    def settings(self) -> Hashable:
        return Tethering()

    @staticmethod
    def operator(settings: Tethering) -> Operator:
        from sparkloom_sim.solvers.structures.constraints import Constraints

        return Constraints(settings)

    def check(self) -> str | None:
        self.structure()  # raises if it cannot be built
        return super().check()


class _Limp(Joined):
    bend_length = Number(
        0.05, "Its stiffness in bending: it droops once it overhangs by about twice this.",
        unit="m", low=0, high=1e3, slider=(0, 1), **_MATERIAL,
    )  # fmt: skip


class _Tearable(_Limp, Watcher):
    outputs = (*Source.outputs, Port("on_tear", Wire.EVENTS, "At each place where it tears."))

    stiffness = Number(
        100, "Makes it elastic: the tension that would double its length.",
        unit="N", low=1e-3, slider=(1, 1000), optional=True, **_MATERIAL,
    )  # fmt: skip
    strength = Number(
        50, "Lets it tear: the most tension that it bears.",
        unit="N", low=0, slider=(0, 500), optional=True, **_MATERIAL,
    )  # fmt: skip

    @property
    def memories_kept(self) -> tuple[str, ...]:  # type: ignore[override]
        return (TORN, "tore") if self.is_on("strength") else ()

    def shown(self, flight: Flight) -> dict[str, Expr]:
        return {TORN: flight.recall(self.id, TORN)} if self.is_on("strength") else {}

    def watch(self, flight: Flight, until: Expr) -> None:
        if self.is_on("strength"):
            tore = (flight.recall(self.id, "tore") > 0) & (until >= flight.duration)
            flight.fire(self.id, "on_tear", tore, lambda: Event(flight.end, flight.duration))


class Rope(_Tearable):
    """A rope, a chain or a spring: particles in a line."""

    type = "rope"
    followers: ClassVar = {"gravity": {}, "strands": {}}
    synonyms = ("chain", "string", "cable", "pendulum", "wire", "bungee")

    span = Vector((2, 0, 0), "From its start to its end.", unit="m", modes=FIXED, group="Shape")
    length = Number(
        3, "When off, that of the span. A longer rope starts slack.", optional=True, group="Shape", **_SIZE
    )
    segments = Number(
        40,
        "It has one more particle than this.",
        low=1,
        high=10_000,
        slider=(1, 200),
        group="Shape",
        **_COUNT,
    )
    pins = Choice("start", "What it holds still.", options=strands.ROPE_PINS, group="Shape")
    position = Joined.position.changed(help="Where it starts.")
    end_weight = Number(
        0,
        "The share of its mass that is a weight on its end.",
        low=0,
        high=0.999,
        modes=FIXED,
        group="Material",
    )
    size = Built.size.changed(default=0.04, help="Its thickness.")

    def structure(self) -> Structure:
        return strands.rope(*map(self.stored, ("span", "length", "segments", "pins", "end_weight")))

    def check(self) -> str | None:
        length, span = self.stored("length"), sum(part * part for part in self.stored("span")) ** 0.5
        if length is not None and length < span * 0.999 and not self.is_on("stiffness"):
            return "is shorter than its span, but cannot stretch: give it a stiffness."
        return super().check()


class Hair(_Limp, Shaped):
    """Strands that grow from a shape, and whose roots follow it: hair, fur, grass or tentacles."""

    type = "hair"
    followers: ClassVar = {"gravity": {}, "strands": {"style": "hair"}}
    synonyms = ("fur", "grass", "strands", "tentacles", "tassel", "fringe")

    strands = Number(500, "How many.", low=1, high=20_000, slider=(1, 5000), group="Strands", **_COUNT)
    segments = Number(10, "In each strand.", low=2, high=100, slider=(2, 30), group="Strands", **_COUNT)
    length = Number(0.8, "Of the longest strand.", group="Strands", **_SIZE)
    variation = Number(
        0.2, "How much shorter a strand may be.", low=0, high=0.99, modes=FIXED, group="Strands"
    )
    coverage = Number(
        90, "Hair grows where the surface faces within this angle of the shape's top.",
        unit="°", low=15, high=180, modes=KEYED, group="Strands",
    )  # fmt: skip
    comb = Vector(
        (0, 0, 0), "Added to the surface's normal, to lean the roots.", modes=KEYED, group="Strands"
    )
    messiness = Number(
        10,
        "Each root leans at random by up to this.",
        unit="°",
        low=0,
        high=180,
        modes=KEYED,
        group="Strands",
    )
    bend_length = _Limp.bend_length.changed(default=0.1)
    damping = Joined.damping.changed(default=3.0)
    size = Built.size.changed(default=0.008, help="A strand's thickness.")

    geometry, pose = Shaped.geometry, Shaped.pose

    def structure(self) -> Structure:
        return strands.hair(*map(self.stored, ("strands", "segments", "length", "variation")))

    def born(self, cause: Cause | None, site: Vec3 | None, gravity: Callable[[Particle], Vec3]) -> Particle:
        assert site is not None
        particle, each = self.particle, uniform((self.id, "sites"), self.stored("segments") + 1)
        key = scramble(floor((particle.id.to_float() + 0.5) / each).to_int() ^ self.salt("key"))
        # A strand's particles share their random values, so that it has one root and one colour.
        strand = self.at(particle.replace(key=key))
        root, normal = strand._root()
        lean = Axes.along((normal + self.comb).unit(normal)).turn(
            strand.dice("lean").direction(self.messiness)
        )
        return strand.born_at(self.pose().to_world(root + lean * site.y))

    def _root(self) -> tuple[Vec3, Vec3]:
        shape, lowest = self.geometry(), cos_turns(self.coverage / 360)

        def attempt(state: tuple[Expr, Vec3, Vec3]) -> tuple[tuple[Expr, Vec3, Vec3], Expr]:
            place, normal, _ = shape.sample(Dice(state[0]), shape.solid)
            return (scramble(state[0] + 1), place, normal), normal.y < lowest - 1e-4

        return repeat(TRUE, (self.particle.key ^ self.salt("root"), ORIGIN, UP), attempt, 1024)[1:]


def _for_cloth(shape: str) -> dict[str, Any]:
    return {"group": "Shape", "when": {"shape": (shape,)}}


class _Sheet(Joined):
    size = Built.size.changed(
        help="Each particle's width. When off, their spacing, so that nothing passes between them.",
        optional=True,
        default=None,
    )

    def with_traits(self, colour: Rgba, size: Expr) -> Particle:
        spacing = uniform((self.id, "spacing"), self.structure().spacing)
        return super().with_traits(colour, size if self.is_on("size") else spacing)


class Cloth(_Tearable, _Sheet):
    """A sheet that hangs, drapes, tears and catches the wind: a woven grid, or a mesh."""

    type = "cloth"
    followers: ClassVar = {"gravity": {}, "surface": {}}
    synonyms = ("fabric", "flag", "curtain", "sheet", "sail", "net", "banner", "cape")

    shape = Choice("grid", "A grid stands upright and faces +Z.", options=("grid", "mesh"), group="Shape")
    width = Number(2, "Along X.", **_SIZE, **_for_cloth("grid"))
    height = Number(1.5, "Along Y.", **_SIZE, **_for_cloth("grid"))
    resolution = Number(
        40,
        "Particles along its longer side.",
        low=2,
        high=512,
        slider=(8, 128),
        **_COUNT,
        **_for_cloth("grid"),
    )
    pins = Choice("top_edge", "What it holds still.", options=sheets.GRID_PINS, **_for_cloth("grid"))
    mesh = Shaped.mesh.changed()
    scale = Shaped.scale.changed(modes=FIXED)
    stiffness = _Tearable.stiffness.changed(unit="N/m")
    shear_stiffness = Number(
        30, "Resists skewing. With less, it clings to round things.",
        unit="N/m", low=1e-3, slider=(1, 500), when={"shape": ("grid",)}, **_MATERIAL,
    )  # fmt: skip
    strength = _Tearable.strength.changed(unit="N/m")
    # Enough while tethers bear its weight and it meets no collider.
    solver_rate = Joined.solver_rate.changed(default=120.0)
    air_drag = Number(
        1.2, "How well it catches the air. The wind is that of Drag and Vortex nodes.",
        low=0, high=1e3, slider=(0, 3), **_MATERIAL,
    )  # fmt: skip

    def structure(self) -> Structure:
        if self.shape == "mesh":
            return sheets.from_mesh(load_mesh(self.mesh), self.stored("scale"), creased=True)
        return sheets.grid(*map(self.stored, ("width", "height", "resolution", "pins")))

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        return super().for_step(surroundings) | {"air_drag": self.air_drag, "wind": _wind(surroundings)}

    def settings(self) -> Hashable:
        gives_way = self.is_on("stiffness") or self.is_on("strength")
        return Tethering(allowed=not gives_way, convex=self.shape == "grid")


def _wind(surroundings: Surroundings) -> Vec3:
    """The air's velocity: that of each drag, by its grip."""
    drags = [push for push in surroundings.pushes if push.wind is not ORIGIN]
    grips = [push.linear + push.quadratic + 1e-9 for push in drags]
    blown = sum((push.wind * grip for push, grip in zip(drags, grips, strict=True)), ORIGIN)
    return blown / sum(grips, ZERO) if drags else ORIGIN


def _for_body(name: str) -> Any:
    param = Shaped.params[name]
    return param.changed(modes=FIXED, **({"low": 1e-3, "high": 1e4} if isinstance(param, Number) else {}))


class SoftBody(_Sheet):
    """A jelly or a ball: it squashes, keeps its volume, and springs back to its shape."""

    type = "soft_body"
    synonyms = ("jelly", "rubber", "ball", "balloon", "squash", "wobble")

    shape = Shaped.shape.changed(
        options=(*soft.SOFT_SHAPES, "mesh"), help="A mesh has a volume only if closed."
    )
    radius, extent, height, thickness = map(_for_body, ("radius", "extent", "height", "thickness"))
    mesh, scale = map(_for_body, ("mesh", "scale"))
    resolution = Number(
        10, "Cells along its longest side.", low=2, high=128, slider=(4, 32),
        group="Shape", when={"shape": soft.SOFT_SHAPES}, **_COUNT,
    )  # fmt: skip
    firmness = Number(
        400, "How hard it springs back to its shape.", unit="N/m", low=1e-3, slider=(20, 5000), **_MATERIAL
    )
    inflation = Number(
        1, "Multiplies the volume that it keeps.", low=0.1, high=10, slider=(0.5, 3), **_MATERIAL
    )
    release = None  # type: ignore[assignment]

    def structure(self) -> Structure:
        if self.shape == "mesh":
            return sheets.from_mesh(load_mesh(self.mesh), self.stored("scale"), creased=False)
        if self.shape == "box" and min(map(abs, self.stored("extent"))) < 1e-3:
            raise EffectError("a box must be at least 1 mm each way. For a sheet, use Cloth.")
        names = "shape", "radius", "height", "extent", "thickness", "resolution"
        return soft.soft_shape(*map(self.stored, names))

    def for_step(self, surroundings: Surroundings) -> dict[str, Value]:
        own = {"firmness": self.firmness, "inflation": self.inflation, "stiffness": self.firmness * _SKIN}
        return super().for_step(surroundings) | own

    @staticmethod
    def operator(settings: Tethering) -> Operator:
        from sparkloom_sim.solvers.structures.soft_bodies import SoftConstraints

        return SoftConstraints(settings)
