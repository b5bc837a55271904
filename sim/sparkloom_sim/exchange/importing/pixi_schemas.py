"""Reads each of Pixi's three schemas into one description, in Pixi's own units."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.exchange.importing.pixi_curves import Reader, Track, read_colour, read_ease, read_number
from sparkloom_sim.exchange.importing.pixi_path import translated
from sparkloom_sim.exchange.importing.section import Section
from sparkloom_sim.exchange.importing.sketch import Span
from sparkloom_sim.exchange.importing.textures import MOST_TILES

MOST_BEHAVIOURS, MOST_CORNERS = 100, 5000
NONE, WHOLE = Span(0, 0), Span(1, 1)

Point = tuple[float, float]


class Rectangle(NamedTuple):
    corner: Point
    size: Point


class Ring(NamedTuple):
    centre: Point
    radius: Span
    turns_particles: bool


class Chains(NamedTuple):
    lines: list[list[Point]]


class Burst(NamedTuple):
    start: float
    spacing: float
    distance: float


class Scaled(NamedTuple):
    """A value over life, times a random factor for each particle."""

    track: Track
    factor: Span

    @staticmethod
    def steady(values: Span) -> "Scaled":
        return Scaled(Track.constant([1]), values)


@dataclass
class Behaviour:
    spawn: Rectangle | Ring | Chains | Burst | None = None
    alpha: Track = field(default_factory=lambda: Track.constant([1]))
    colour: Track = field(default_factory=lambda: Track.constant([255, 255, 255]))
    scale: Scaled = field(default_factory=lambda: Scaled.steady(WHOLE))
    speed: Scaled = field(default_factory=lambda: Scaled.steady(NONE))
    acceleration: Point = (0, 0)
    top_speed: float = 0
    faces_velocity: bool = False
    path: str = ""  # as an Expression has it
    start_rotation: Span = NONE
    spin: Span = NONE
    spin_acceleration: float = 0
    fixed_rotation: float | None = None
    blend: str = "normal"
    textures: list[str] = field(default_factory=list)
    frame_rate: float | None = None  # of an animation. Below zero, it lasts for life.
    loops: bool = False


def point(holder: Section) -> Point:
    return holder.number("x"), holder.number("y")


def _span(holder: Section, low: str = "min", high: str = "max") -> Span:
    return Span.between(holder.number(low), holder.number(high))


def _chains(holder: Section, key: str) -> Chains:
    items = holder.items(key, MOST_CORNERS)
    nested = bool(items) and isinstance(items[0][0].get("0"), list)
    lines = [
        list(map(point, each.sections(at, MOST_CORNERS)))
        for each, at in (items if nested else [(holder, key)])
    ]
    if sum(map(len, lines)) > MOST_CORNERS:
        raise holder.error(key, f"a polygon has at most {MOST_CORNERS:,} corners.")
    return Chains(lines)


def _rectangle(holder: Section) -> Rectangle:
    return Rectangle(point(holder), (holder.number("w"), holder.number("h")))


class SchemaReader:
    def __init__(self, file: Section, warnings: list[str]) -> None:
        self._file, self._warnings = file, warnings
        self._ease = read_ease(file, warnings)
        self._found = Behaviour()
        self._has_moved = False

    def read(self) -> Behaviour:
        if "behaviors" in self._file:
            for entry in self._file.sections("behaviors", MOST_BEHAVIOURS):
                self._behaviour(entry)
        else:
            self._old_looks()
            self._old_motion()
            self._old_spawn()
        return self._found

    def _track(self, holder: Section, key: str, read: Reader = read_number) -> Track:
        return Track.read(holder.section(key, required=True), read, self._ease, self._warnings)

    def _scaled(self, holder: Section, key: str, least: float) -> Scaled:
        return Scaled(self._track(holder, key), Span.between(least, 1))

    def _path(self, holder: Section) -> str:
        text = holder.text("path", "x")
        try:
            path = translated(text)
        except EffectError as error:
            raise holder.error("path", error) from None
        if "random" in path:
            self._warnings.append(f"key '{holder.name('path')}': random() is drawn once for each particle.")
        return path

    def _behaviour(self, entry: Section) -> None:
        found, kind, config = self._found, entry.text("type", None), entry.section("config")
        match kind:
            case "alpha":
                found.alpha = self._track(config, "alpha")
            case "alphaStatic":
                found.alpha = Track.constant(read_number(config, "alpha"))
            case "color":
                found.colour = self._track(config, "color", read_colour)
            case "colorStatic":
                found.colour = Track.constant(read_colour(config, "color"))
            case "scale":
                found.scale = self._scaled(config, "scale", config.number("minMult", 1))
            case "scaleStatic":
                found.scale = Scaled.steady(_span(config))
            case "moveSpeed" | "movePath":
                found.speed = self._scaled(config, "speed", config.number("minMult", 1))
                found.path = self._path(config) if kind == "movePath" else ""
            case "moveSpeedStatic":
                found.speed = Scaled.steady(_span(config))
            case "moveAcceleration":
                found.speed = Scaled.steady(_span(config, "minStart", "maxStart"))
                found.acceleration, found.top_speed = (
                    point(config.section("accel")),
                    config.number("maxSpeed"),
                )
                found.faces_velocity = config.flag("rotate")
            case "rotation":
                found.start_rotation = _span(config, "minStart", "maxStart")
                found.spin, found.spin_acceleration = (
                    _span(config, "minSpeed", "maxSpeed"),
                    config.number("accel"),
                )
            case "rotationStatic":
                found.start_rotation = _span(config)
            case "noRotation":
                found.fixed_rotation = config.number("rotation")
            case "blendMode":
                found.blend = config.text("blendMode", "normal")
            case "spawnPoint":
                pass
            case "spawnBurst":
                found.spawn = Burst(*(config.number(key) for key in Burst._fields))
            case "spawnShape":
                self._shape(config)
            case "textureSingle":
                found.textures = [config.text("texture")]
            case "textureRandom" | "textureOrdered":
                self._textures(config)
                if kind == "textureOrdered" and len(found.textures) > 1:
                    self._warnings.append(
                        f"key '{config.name('textures')}': they come at random, not in turn."
                    )
            case "animatedSingle":
                self._animation(config.section("anim", required=True))
            case "animatedRandom":
                animations = config.sections("anims", MOST_TILES)
                for animation in animations[:1]:
                    self._animation(animation)
                if len(animations) > 1:
                    self._warnings.append(f"key '{config.name('anims')}': only the first animation is used.")
            case _:
                self._warnings.append(
                    f"key '{entry.name('type')}': {kind[:60]!r} is unknown, so it was left out."
                )
        moves = kind.startswith("move")
        if moves and self._has_moved:
            self._warnings.append(f"key '{entry.name('type')}': of several speeds, only the last is used.")
        self._has_moved |= moves

    def _shape(self, config: Section) -> None:
        match kind := config.text("type", None):
            case "rect":
                self._found.spawn = _rectangle(config.section("data"))
            case "torus" | "circle":
                data = config.section("data")
                radius = _span(data, "innerRadius", "radius")
                self._found.spawn = Ring(point(data), radius, data.flag("affectRotation"))
            case "polygonalChain":
                self._found.spawn = _chains(config, "data")
            case _:
                known = ("rect", "torus", "circle", "polygonalChain")
                raise config.error("type", f"unknown shape {kind[:60]!r}. {suggest(kind, known)}")

    def _textures(self, holder: Section) -> None:
        self._found.textures = names = list[str]()
        for items, index in holder.items("textures", MOST_TILES):
            if isinstance(items.get(index), dict):  # a frame that is held
                frame = items.section(index)
                names += [frame.text("texture")] * int(frame.number("count", 1, 0, MOST_TILES) or 1)
            else:
                names.append(items.text(index))
        if len(names) > MOST_TILES:
            raise holder.error("textures", f"an animation has at most {MOST_TILES} frames.")

    def _animation(self, animation: Section) -> None:
        self._textures(animation)
        for_life = animation.get("framerate") == "matchLife"
        self._found.frame_rate = -1 if for_life else animation.number("framerate", high=1e4) or 60
        self._found.loops = animation.flag("loop")

    def _old_scaled(self, key: str, multiplier: str) -> Scaled:
        """The first schema has the multiplier inside the value, and the second beside it."""
        least = self._file.section(key).number(multiplier, self._file.number(multiplier, 1))
        return self._scaled(self._file, key, least)

    def _old_looks(self) -> None:
        file, found = self._file, self._found
        if "alpha" in file:
            found.alpha = self._track(file, "alpha")
        if "color" in file:
            found.colour = self._track(file, "color", read_colour)
        if "scale" in file:
            found.scale = self._old_scaled("scale", "minimumScaleMultiplier")
        found.blend = file.text("blendMode", "normal")

    def _old_motion(self) -> None:
        file, found = self._file, self._found
        found.start_rotation, found.spin = (
            _span(file.section("startRotation")),
            _span(file.section("rotationSpeed")),
        )
        found.spin_acceleration = file.number("rotationAcceleration")
        found.fixed_rotation = 0 if file.flag("noRotation") else None
        if "speed" in file:
            found.speed = self._old_scaled("speed", "minimumSpeedMultiplier")
        found.acceleration = point(file.section("acceleration"))
        if any(found.acceleration):
            found.speed = Scaled.steady(found.speed.factor.times(found.speed.track.first))
            found.top_speed, found.faces_velocity = file.number("maxSpeed"), found.fixed_rotation is None
        elif isinstance(file.get("extraData"), dict) and "path" in (extra := file.section("extraData")):
            found.path = self._path(extra)

    def _old_spawn(self) -> None:
        file, found = self._file, self._found
        match kind := file.text("spawnType", "point"):
            case "point":
                pass
            case "rect":
                found.spawn = _rectangle(file.section("spawnRect", required=True))
            case "circle" | "ring":
                circle = file.section("spawnCircle", required=True)
                inner = circle.number("minR") if kind == "ring" else 0
                found.spawn = Ring(point(circle), Span.between(inner, circle.number("r")), kind == "ring")
            case "burst":
                found.spawn = Burst(file.number("angleStart"), file.number("particleSpacing"), 0)
            case "polygonalChain":
                found.spawn = _chains(file, "spawnPolygon")
            case _:
                known = ("point", "rect", "circle", "ring", "burst", "polygonalChain")
                raise file.error("spawnType", f"unknown shape {kind[:60]!r}. {suggest(kind, known)}")
