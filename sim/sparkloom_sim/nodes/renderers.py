"""Nodes that draw the stream. The drawing itself is in `sparkloom_render`."""

from typing import Any

from sparkloom_sim.expr.trace import Expr, clamp, maximum
from sparkloom_sim.expr.vectors import Value, Vec3, select
from sparkloom_sim.geometry.assets import MESH_SUFFIXES, load_mesh
from sparkloom_sim.nodes.flight import Flight
from sparkloom_sim.nodes.materials import Emissive, Finish, Material, setting, share
from sparkloom_sim.nodes.roles import Watcher
from sparkloom_sim.params import FIXED, OVER_TIME, Asset, Choice, Curve, Gradient, Number, Scale, Vector

MODELS = ("rock", "shard", "cube", "sphere", "cone", "figure")


def _pixels(help: str, **options: Any) -> Number:
    return setting(2, help, unit="px", low=0, high=4096, slider=(0.5, 16), **options)


class Sprites(Material):
    """Draws each particle as a picture that faces the camera, its velocity or a fixed axis."""

    type = "sprites"
    synonyms = ("billboard", "draw", "render", "quad", "texture", "flipbook")

    facing = Choice(
        "camera",
        "Faces the camera; points its top along the velocity; lies across the axis; or stands along it.",
        options=("camera", "velocity", "axis", "upright"),
    )
    axis = Vector((0, 1, 0), "A fixed direction.", modes=OVER_TIME, when={"facing": ("axis", "upright")})
    aspect = setting(1, "Stretches its height. The size is its width.", low=0, high=1e4, slider=(0.1, 8))
    pivot_x = setting(0, "Where the particle is on it: −0.5 is the left edge.", slider=(-0.5, 0.5))
    pivot_y = setting(0, "Where the particle is on it: −0.5 is the bottom edge.", slider=(-0.5, 0.5))

    def reads(self) -> tuple[str, ...]:
        return *super().reads(), "rotation", *(["velocity"] if self.facing == "velocity" else [])


class Points(Material):
    """Draws each particle a fixed number of pixels wide, whatever its size and distance."""

    type = "points"
    synonyms = ("dots", "pixels", "draw", "render", "point sprite")

    pixels = _pixels("Its width.")
    texture = Material.texture.changed(default="disc")

    def reads(self) -> tuple[str, ...]:
        return "position", "colour", "rotation"


class Streaks(Material):
    """Draws each particle as the line that it sweeps while a camera's shutter is open."""

    type = "streaks"
    synonyms = ("lines", "motion blur", "stretch", "sparks", "rain", "draw", "render")

    shutter = setting(0.04, "Its length is its speed times this.", unit="s", low=0, slider=(0, 0.3))
    fade = share(1, "How far it fades from head to tail.")
    lead = share(0, "The share of its length that lies ahead of the particle.")
    pixels = _pixels("A fixed width, in place of the particle's size.", optional=True)

    def reads(self) -> tuple[str, ...]:
        return *super().reads(), "velocity", "age"


class _Strip(Material):
    width = Curve([[0, 1], [1, 0.2]], "Multiplies the particle's size, from head to tail.")
    gradient = Gradient(
        [[0, "#ffffffff", "ease_out"], [1, "#ffffff00"]],
        "Multiplies the particle's colour, from head to tail.",
    )
    facing = Choice("camera", "Turns to the camera, or is wide along the axis.", options=("camera", "axis"))
    axis = Sprites.axis.changed(when={"facing": ("axis",)})
    repeat = setting(
        1, "How many times the texture fits along it, top first.", low=0, high=1e4, slider=(0, 10)
    )
    slide = setting(0, "Moves the texture towards the tail, in repeats. Wire Time here.", slider=(0, 1))


class Trails(_Strip, Watcher):
    """Draws the path that each particle has just travelled."""

    type = "trails"
    synonyms = ("tail", "history", "path", "comet", "strand", "draw", "render")

    length = Number(
        0.5, "How far back it reaches.", unit="s", low=1e-3, high=3600, slider=(0.05, 3), modes=FIXED
    )
    points = Number(
        16, "Places that each particle remembers. More follow tighter turns.",
        low=2, high=64, whole=True, modes=FIXED,
    )  # fmt: skip

    @property
    def interval(self) -> Expr:
        """Seconds between remembered places. A step holds at most one."""
        return maximum(self.length / self.points, self.graph.clock.step_length)

    def watch(self, flight: Flight, until: Expr) -> None:
        """Ticks count from the particle's own birth, so that loops repeat."""
        ticks = flight.recall(self.id, "ticks")
        due_at = (ticks + 1) * self.interval
        is_due = flight.end.age >= due_at
        places = [flight.stored.position if flight.newborn else place for place in self._places(flight)]
        newest = flight.along(clamp(due_at - flight.start.age, 0, flight.duration)).position
        flight.remember(self.id, "ticks", ticks + is_due.to_float())
        for index, (place, newer) in enumerate(zip(places, [newest, *places], strict=False)):
            for name, part in zip(_names(index), select(is_due, newer, place), strict=True):
                flight.remember(self.id, name, part)

    def _places(self, flight: Flight) -> list[Vec3]:
        """Newest first. Two lie beyond the tail, to steer the curve as the tail passes between them."""
        return [
            Vec3(*[flight.recall(self.id, name) for name in _names(index)])
            for index in range(self.stored("points") + 2)
        ]

    def presented(self) -> dict[str, Any]:
        return super().presented() | {"interval": self.interval}

    def reads(self) -> tuple[str, ...]:
        return *super().reads(), "age"

    def memories(self, flight: Flight) -> dict[str, Value]:
        places = {f"drawn.history.{index}": place for index, place in enumerate(self._places(flight))}
        return {"drawn.ticks": flight.recall(self.id, "ticks"), **places}


def _names(index: int) -> list[str]:
    return [f"place{index:02}.{axis}" for axis in "xyz"]


class Ribbons(_Strip):
    """Joins an emitter's particles into a band, in their order of birth."""

    type = "ribbons"
    synonyms = ("band", "beam", "lightning", "connect", "strip", "draw", "render")

    join = Choice(
        "parent",
        "One band for the children of each parent, for each owner, or through them all.",
        options=("parent", "owner", "all"),
    )
    along = Choice(
        "life",
        "What runs from head to tail: each particle's life, or its place in the band, newest first.",
        options=("life", "order"),
    )

    def reads(self) -> tuple[str, ...]:
        return *super().reads(), "age", "lifetime"


class Meshes(Emissive, Finish):
    """Draws each particle as a lit, solid model, as wide as its size."""

    type = "meshes"
    synonyms = ("model", "instance", "debris", "rock", "obj", "gltf", "draw", "render")

    mesh = Asset("Built in, or an OBJ, glTF, STL or PLY file.", suffixes=MESH_SUFFIXES, built_in=MODELS)
    facing = Choice(
        "tumble",
        "The particle's rotation turns it about a random axis, about its velocity, or about the vertical.",
        options=("tumble", "velocity", "upright"),
    )
    scale = Scale(1, "Stretches the model along each of its axes.", modes=OVER_TIME)
    variety = share(0.3, "How much each one's proportions differ.")

    def check_files(self) -> None:
        if self.mesh not in MODELS:
            load_mesh(self.mesh)

    def reads(self) -> tuple[str, ...]:
        return *super().reads(), "rotation", *(["velocity"] if self.facing == "velocity" else [])

    def extras(self) -> dict[str, Value]:
        dice = self.dice("variety")
        return super().extras() | {"drawn.chance": Vec3(dice.signed(), dice.signed(), dice.signed())}
