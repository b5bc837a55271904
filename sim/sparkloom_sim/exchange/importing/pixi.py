"""The model of Pixi's particle-emitter. Its Y points down, so heights and angles change sign."""

import math
from itertools import pairwise
from typing import Any

from sparkloom_sim.exchange.importing.pixi_schemas import (
    NONE,
    Burst,
    Chains,
    Point,
    Rectangle,
    Ring,
    SchemaReader,
    point,
)
from sparkloom_sim.exchange.importing.section import Section
from sparkloom_sim.exchange.importing.sketch import METRE, Sketch, Span, Wired
from sparkloom_sim.exchange.importing.textures import Textures

STEADY_INTERVAL = 0.02  # single births closer than this are a rate, and others are repeated bursts
SHORTEST_REPEAT = 0.001
FULL_TURN = Span(0, 360)
_BLENDS = {
    "normal": "alpha",
    "normal_npm": "alpha",
    "add": "additive",
    "add_npm": "additive",
    "multiply": "multiply",
}
_BRIGHTENING = ("screen", "screen_npm", "lighten", "color_dodge")
_LEFT = "normalize(vec(-velocity.y, velocity.x, 0))"


def recognises(file: Section) -> bool:
    return any(key in file for key in ("behaviors", "lifetime", "frequency"))


class Pixi:
    def __init__(self, file: Section, sketch: Sketch, textures: Textures) -> None:
        self._file, self._sketch, self._textures = file, sketch, textures
        self._behaviour = SchemaReader(file, sketch.warnings).read()
        self._origin = point(file.section("pos"))
        self._wave = math.ceil(max(file.number("particlesPerWave"), 1))

    def convert(self) -> None:
        self._births()
        self._heading(self._spawn())
        self._motion()
        self._colour()
        self._sprites()

    def _births(self) -> None:
        file, sketch, emitter = self._file, self._sketch, self._sketch.emitter
        given = file.section("lifetime", required=True)
        lifetime = Span.between(given.number("min", None, low=0), given.number("max", None, low=0))
        if not lifetime.high:
            raise given.error("max", "it is 0, so nothing would show.")
        emitter["lifetime"], sketch.longest_life = lifetime, lifetime.high
        interval = file.number("frequency", None)
        interval = max(interval, 1e-9) if interval > 0 else 1
        waves = self._waves(interval)
        is_steady = interval < (STEADY_INTERVAL if self._wave == 1 else SHORTEST_REPEAT)
        if is_steady:
            emitter["rate"] = min(self._wave / interval, 1e8)
            waves_alive = (lifetime.low + lifetime.high) / 2 / interval
        else:
            emitter.update(rate=0, burst=self._wave, repeat=interval if waves > 1 else None)
            waves_alive = math.ceil(lifetime.high / interval)
        if waves < math.inf:
            emitter["stop"] = (
                interval * (waves if is_steady else waves - 0.5) if waves > 1 else min(interval, 0.02)
            )
        most = file.number("maxParticles", high=1e9)
        sketch.limit_to(
            math.ceil(most) if most > 0 else 1000, self._wave * min(waves, waves_alive), "maxParticles"
        )
        if 0 < (chance := file.number("spawnChance")) < 1:
            emitter["lifetime"] = sketch.formula(
                "spawn_chance", "a if random() < b else 0", a=lifetime, b=chance
            )

    def _waves(self, interval: float) -> float:
        left = self._file.number("emitterLifetime")
        if left <= 0:
            return math.inf
        if left <= interval:
            self._sketch.warnings.append(
                "key 'emitterLifetime' is no longer than 'frequency', so Pixi emits nothing. This emits once."
            )
            return 1
        if left / interval > 10_000:
            return left // interval
        waves = 0
        while (left := left - interval) > 0:  # as Pixi counts, rounding errors and all
            waves += 1
        return waves

    def _place(self, offset: Point = (0, 0)) -> list[float]:
        return [(self._origin[0] + offset[0]) / METRE, -(self._origin[1] + offset[1]) / METRE, 0]

    def _spawn(self) -> Span | Wired:
        """Sets where particles are born. Returns the angle that this adds to their rotation."""
        sketch, emitter = self._sketch, self._sketch.emitter
        emitter["position"] = self._place()
        match self._behaviour.spawn:
            case Rectangle((x, y), (width, height)):
                extent = [abs(width) / METRE, abs(height) / METRE, 0]
                emitter.update(
                    shape="box", extent=extent, position=self._place((x + width / 2, y + height / 2))
                )
            case Ring(centre, radius, turns_particles):
                bearing = self._ring(centre, radius, FULL_TURN, turns_particles)
                return bearing if turns_particles else NONE
            case Burst(start, spacing, distance):
                fan: Span | Wired = FULL_TURN
                if spacing:
                    fan = sketch.formula("bearing", "a + b * mod(id, c)", a=-start, b=-spacing, c=self._wave)
                    if "cap" in emitter or isinstance(emitter["lifetime"], Wired):
                        sketch.warnings.append(
                            "a burst that lacks some particles has its gaps elsewhere than in Pixi."
                        )
                return self._ring((0, 0), Span(distance, distance), fan, True)
            case Chains(lines):
                self._chains(lines)
        return NONE

    def _ring(self, centre: Point, radius: Span, bearing: Span | Wired, is_shared: bool) -> Span | Wired:
        """Even in radius, where a disc would be even in area."""
        sketch = self._sketch
        sketch.emitter["position"] = self._place(centre)
        if any(radius):
            if is_shared and isinstance(bearing, Span):
                bearing = sketch.random("bearing", bearing)
            sketch.emitter["position"] = sketch.value(
                "birthplace",
                "polar_vector",
                angle=bearing,
                length=radius.times(1 / METRE),
                offset=self._place(centre),
            )
        return bearing

    def _chains(self, lines: list[list[Point]]) -> None:
        """Two curves give X and Y by the share of the whole length. They jump between lines."""
        sketch, travelled, corners = self._sketch, 0.0, []
        for line in lines:
            for before, corner in pairwise([*line[:1], *line]):
                travelled += math.dist(before, corner)
                corners.append((travelled, self._place(corner)))
        if not travelled:
            sketch.emitter["position"] = corners[0][1] if corners else self._place()
            return
        along = sketch.random("along", Span(0, 1))
        x, y = (
            sketch.value(
                f"outline_{name}", "curve", input_value=along,
                curve=[[distance / travelled, place[axis]] for distance, place in corners],
            )
            for axis, name in enumerate("xy")
        )  # fmt: skip
        sketch.emitter["position"] = sketch.value("birthplace", "vector", x=x, y=y)

    def _heading(self, bearing: Span | Wired) -> None:
        """A particle sets off the way that it is turned."""
        sketch, behaviour = self._sketch, self._behaviour
        turn = behaviour.start_rotation.times(-1)
        heading: Span | Wired
        if isinstance(bearing, Span):
            heading = bearing if bearing.varies else turn  # a full turn swallows any other
        else:
            heading = (
                sketch.value("heading", "maths", operation="add", a=bearing, b=turn) if any(turn) else bearing
            )
        moves = any(behaviour.speed.factor) and behaviour.speed.track.values.any()
        if behaviour.faces_velocity:
            sketch.emitter["start_rotation"] = 90  # Pixi's textures point right, and ours up
        elif behaviour.fixed_rotation is not None:
            sketch.emitter["start_rotation"] = -behaviour.fixed_rotation
        else:
            if moves and isinstance(heading, Span) and heading.varies:
                heading = sketch.random("heading", heading)
            sketch.emitter["start_rotation"] = heading
        if moves:
            sketch.head_towards(heading)

    def _motion(self) -> None:
        sketch, behaviour = self._sketch, self._behaviour
        track, factor = behaviour.speed
        if not track.varies:
            sketch.emitter["speed"] = factor.times(track.first / METRE)
        elif track.first == 0 and not behaviour.path:
            sketch.warnings.append(
                "the speed starts at 0, so Pixi loses the direction and nothing moves. Nor does it here."
            )
        else:
            peak, shares = track.normalised()
            sketch.emitter["speed"] = factor.times(peak / METRE)
            sketch.then("speed", "speed_over_life", curve=shares.curve())
            if track.values.min() < 0:
                sketch.warnings.append("a speed below 0 counts as 0.")
        if any(behaviour.acceleration):
            x, y = behaviour.acceleration
            sketch.then("gravity", "gravity", acceleration=[x / METRE, -y / METRE, 0])
        if behaviour.top_speed > 0:
            sketch.then("top_speed", "speed_limit", fastest=behaviour.top_speed / METRE)
        if behaviour.path:
            x_now = sketch.formula("path_x", f"dot(position - birth_position, normalize(velocity)) * {METRE}")
            y_now = sketch.formula("path_y", behaviour.path, a=x_now)
            step = sketch.formula(
                "sidestep", f"-{_LEFT} * (a / {METRE} + dot(position - birth_position, {_LEFT}))", a=y_now
            )
            sketch.then(
                "path", "set_attribute", attribute="position", when="each_step", operation="add", vector=step
            )
        if not behaviour.faces_velocity:
            sketch.emitter["spin"] = behaviour.spin.times(-1)
            if behaviour.spin_acceleration:
                turn = sketch.formula("spin_gain", "a * age * age / 2", a=-behaviour.spin_acceleration)
                sketch.then(
                    "spin_up",
                    "set_attribute",
                    attribute="rotation",
                    when="over_life",
                    operation="add",
                    value=turn,
                )

    def _colour(self) -> None:
        sketch, colour, alpha = self._sketch, self._behaviour.colour, self._behaviour.alpha
        if colour.varies:
            sketch.then("colour", "colour_over_life", gradient=colour.gradient())
        else:
            sketch.emitter["colour"] = colour.gradient()[0][1]
        if alpha.varies:
            sketch.then("fade", "opacity_over_life", curve=alpha.curve())
        else:
            sketch.emitter["opacity"] = min(max(alpha.first, 0), 1)

    def _sprites(self) -> None:
        sketch, behaviour = self._sketch, self._behaviour
        texture = self._textures.sheet(behaviour.textures)
        peak, shares = behaviour.scale.track.normalised()
        size = behaviour.scale.factor.times(peak * texture.width / METRE)
        sketch.emitter["size"] = Span.between(*map(abs, size))
        if min(size.low, shares.values.min()) < 0:
            sketch.warnings.append("a scale below 0 does not mirror the texture.")
        if shares.varies:
            sketch.then(
                "size", "size_over_life", curve=[[at, abs(share), ease] for at, share, ease in shares.curve()]
            )
        params: dict[str, Any] = {"blend": self._blend(), "texture": texture.path, "sort": "birth"}
        if params["blend"] == "alpha" and self._file.flag("addAtBack"):
            params["sort"] = "depth"
            sketch.then(
                "older_in_front", "set_attribute",
                attribute="position", when="each_step", operation="add", vector=[0, 0, 1e-5],
            )  # fmt: skip
        if behaviour.faces_velocity:
            params["facing"] = "velocity"
        if texture.columns * texture.rows > 1:
            params |= {
                "columns": texture.columns,
                "rows": texture.rows,
                "blend_tiles": False,
                **self._playing(),
            }
        sketch.then("draw", "sprites", **params)

    def _playing(self) -> dict[str, Any]:
        rate, warnings = self._behaviour.frame_rate, self._sketch.warnings
        if rate is None:
            return {"play": "random"}
        if rate > 0 and self._behaviour.loops:
            warnings.append("each particle starts its animation at a random frame, not at the first.")
            return {"play": "loop", "tile_rate": rate}
        if rate > 0:
            warnings.append(f"the animation plays once over life, not at {rate:g} frames a second.")
        return {"play": "over_life"}

    def _blend(self) -> str:
        name = self._behaviour.blend.lower().replace(" ", "_")
        if name in _BLENDS:
            return _BLENDS[name]
        nearest = "additive" if name in _BRIGHTENING else "alpha"
        self._sketch.warnings.append(
            f"key 'blendMode': no blend equals {name[:60]!r}. The nearest is {nearest}."
        )
        return nearest
