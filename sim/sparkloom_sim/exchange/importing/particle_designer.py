"""Particle Designer's model, which `.plist`, `.pex` and `.json` share."""

from collections.abc import Sequence
from typing import Any

from sparkloom_sim.exchange.importing.reading import Dialect
from sparkloom_sim.exchange.importing.section import Section
from sparkloom_sim.exchange.importing.sketch import METRE, Sketch, Span
from sparkloom_sim.exchange.importing.textures import Textures
from sparkloom_sim.params.values import colour_text

SAME_AS_START = -1
SHORTEST_LIFESPAN = 0.01  # as Starling has it: a lifespan of 0 fills the pool at once
CHANNELS = ("Red", "Green", "Blue", "Alpha")

# OpenGL's blend factors.
ZERO, ONE, SOURCE_COLOUR, NOT_SOURCE_COLOUR, SOURCE_ALPHA, NOT_SOURCE_ALPHA = 0, 1, 768, 769, 770, 771
DESTINATION_ALPHA, DESTINATION_COLOUR = 772, 774
_EXACT_BLENDS: dict[tuple[float, float], str] = {
    (SOURCE_ALPHA, ONE): "additive",
    (SOURCE_ALPHA, NOT_SOURCE_ALPHA): "alpha",
    (ONE, NOT_SOURCE_ALPHA): "alpha",  # both runtimes premultiply the texture and the colour
    (DESTINATION_COLOUR, NOT_SOURCE_ALPHA): "multiply",
}


def recognises(file: Section) -> bool:
    return any(key in file for key in ("particleLifespan", "emitterType", "startParticleSize"))


class ParticleDesigner:
    def __init__(self, file: Section, dialect: Dialect, sketch: Sketch, textures: Textures) -> None:
        self._file, self._dialect, self._sketch, self._textures = file, dialect, sketch, textures
        stated = file.number("yCoordFlipped")
        self._up = stated if abs(stated) == 1 else -1 if dialect == "pex" else 1

    def convert(self) -> None:
        lifetime = self._births()
        kind = self._file.number("emitterType")
        if kind not in (0, 1):
            raise self._file.error("emitterType", f"expected 0 (gravity) or 1 (radius), got {kind:g}.")
        if kind == 0:
            self._gravity_mode()
        else:
            self._radius_mode()
        self._rotation(lifetime, follows_heading=kind == 0 and self._file.flag("rotationIsDir"))
        self._size()
        self._colour()
        self._sprites()

    def _span(self, key: str, factor: float = 1, variance_key: str | None = None) -> Span:
        base, variance = self._file.number(key), self._file.number(variance_key or f"{key}Variance")
        return Span.between(base - variance, base + variance).times(factor)

    def _births(self) -> Span:
        file, sketch = self._file, self._sketch
        most = int(file.number("maxParticles", None, low=0, high=1e9))
        lifespan, drawn = file.number("particleLifespan", None), self._span("particleLifespan")
        if drawn.high <= 0:
            raise file.error(
                "particleLifespan", "with its variance it is never above 0, so nothing would show."
            )
        rate = file.number("emissionRate", low=0) or most / max(lifespan, SHORTEST_LIFESPAN)
        lifetime = Span(max(drawn.low, 0), drawn.high)
        if drawn.low < 0:  # leaves out those that would die at birth
            rate *= drawn.high / (drawn.high - drawn.low)
        emitting = (lifetime.low + lifetime.high) / 2
        if (duration := file.number("duration", -1)) >= 0:
            sketch.emitter["stop"] = max(duration, 1 / 60)  # Cocos always emits for one frame
            emitting = min(emitting, sketch.emitter["stop"])
        sketch.limit_to(most, rate * emitting, "maxParticles")
        sketch.emitter.update(rate=min(rate, 1e8), lifetime=lifetime)
        sketch.longest_life = lifetime.high
        return lifetime

    def _gravity_mode(self) -> None:
        file, sketch = self._file, self._sketch
        extent = [2 * abs(file.number(f"sourcePositionVariance{axis}")) / METRE for axis in "xy"]
        if any(extent):
            sketch.emitter.update(shape="box", extent=[*extent, 0])
        sketch.emitter["speed"] = self._span("speed", 1 / METRE)
        sketch.head_towards(self._span("angle", self._up))
        gravity = [file.number("gravityx") / METRE, file.number("gravityy") * self._up / METRE, 0]
        if any(gravity):
            sketch.then("gravity", "gravity", acceleration=gravity)
        radial = self._span("radialAcceleration", 1 / METRE, "radialAccelVariance")
        tangential = self._span("tangentialAcceleration", self._up / METRE, "tangentialAccelVariance")
        if any((*radial, *tangential)):
            sketch.then("swirl", "radial_force", radial=radial, tangential=tangential)
        if self._dialect == "plist" and self._up < 0:
            sketch.warnings.append("key 'yCoordFlipped': Y was mirrored. Cocos2d-x 3 mirrors X as well.")

    def _radius_mode(self) -> None:
        low, high = self._span("angle", self._up)
        keeps_radius = self._file.number("minRadius") == SAME_AS_START
        self._sketch.then(
            "orbit",
            "orbit",
            angle=Span(low + 180, high + 180),
            turn_rate=self._span("rotatePerSecond", self._up),
            radius=self._span("maxRadius", 1 / METRE),
            end_radius=None if keeps_radius else self._span("minRadius", 1 / METRE),
        )

    def _rotation(self, lifetime: Span, follows_heading: bool) -> None:
        """Every runtime turns clockwise on the screen, whichever way its Y points."""
        sketch = self._sketch
        start, end = self._span("rotationStart", -1), self._span("rotationEnd", -1)
        sketch.emitter["start_rotation"] = start
        if follows_heading:
            sketch.emitter["start_rotation"] = heading = sketch.random(
                "heading", self._span("angle", self._up)
            )
            sketch.head_towards(heading)
        if start == end and not start.varies:
            return
        spin = Span(end.low - start.low, end.high - start.low).times(1 / lifetime.high)
        if not start.varies and not lifetime.varies and max(map(abs, spin)) < 1e6:
            sketch.emitter["spin"] = spin
            return
        if follows_heading:
            rate = sketch.formula("spin_rate", "(a - b) / lifetime", a=end, b=start)
        else:
            rate = sketch.formula("end_rotation", "(a - rotation) / lifetime", a=end)
        sketch.then("spin", "set_attribute", attribute="spin", value=rate)

    def _size(self) -> None:
        sketch = self._sketch
        start, end = self._span("startParticleSize", 1 / METRE), self._span("finishParticleSize", 1 / METRE)
        sketch.emitter["size"] = sketch.not_negative("start_size", start)
        if self._file.number("finishParticleSize") == SAME_AS_START or (start == end and not start.varies):
            return
        if end.high <= 0:
            sketch.then("size", "size_over_life", curve=[[0, 1], [1, 0]])
        elif start.varies or end.varies:
            text = "mix(size, a, life)" if end.low >= 0 else "mix(size, max(a, 0), life)"
            value = sketch.formula("end_size", text, a=end)
            sketch.then("size", "set_attribute", attribute="size", when="over_life", value=value)
        else:
            sketch.emitter["size"] = largest = max(start.low, end.low)
            sketch.then(
                "size", "size_over_life", curve=[[0, max(start.low, 0) / largest], [1, end.low / largest]]
            )

    def _colour(self) -> None:
        sketch = self._sketch
        start, end = (
            [self._span(f"{key}{channel}", 1, f"{key}Variance{channel}") for channel in CHANNELS]
            for key in ("startColor", "finishColor")
        )
        if self._dialect == "pex" and any(span.low < 0 or span.high > 1 for span in (*start, *end)):
            sketch.warnings.append(
                "random colours are kept within 0 to 1 at birth and death. Starling clamps only their blend."
            )
        if not any(span.varies for span in (*start, *end)):
            if start == end:
                sketch.emitter["colour"] = _hex(start)
            else:
                sketch.then("colour", "colour_over_life", gradient=[[0, _hex(start)], [1, _hex(end)]])
            return
        sketch.emitter["colour"] = _hex(start)
        if any(span.varies for span in start):
            sketch.emitter["colour"] = sketch.formula("start_colour", "rgba(a, b, c, d)", **_inputs(start))
        blend = sketch.formula(
            "end_colour", "mix(colour, clamp(rgba(a, b, c, d), 0, 1), life)", **_inputs(end)
        )
        sketch.then("colour", "set_attribute", attribute="colour", when="over_life", colour=blend)

    def _sprites(self) -> None:
        texture = self._textures.named_or_embedded(self._file, "textureFileName", "textureImageData")
        params: dict[str, Any] = {"blend": self._blend(), "texture": texture.path, "sort": "birth"}
        if self._dialect == "plist":  # Cocos draws squares
            params["aspect"] = texture.width / texture.height
        self._sketch.then("draw", "sprites", **params)

    def _blend(self) -> str:
        source = self._file.number("blendFuncSource", SOURCE_ALPHA)
        destination = self._file.number("blendFuncDestination", NOT_SOURCE_ALPHA)
        if exact := _EXACT_BLENDS.get((source, destination)):
            return exact
        nearest = "additive" if destination in (ONE, NOT_SOURCE_COLOUR, DESTINATION_ALPHA) else "alpha"
        if (source, destination) in ((DESTINATION_COLOUR, ZERO), (ZERO, SOURCE_COLOUR)):
            nearest = "multiply"
        self._sketch.warnings.append(
            f"keys 'blendFuncSource' and 'blendFuncDestination': no blend equals {source:g} with "
            f"{destination:g}. The nearest is {nearest}."
        )
        return nearest


def _hex(channels: Sequence[Span]) -> str:
    return colour_text([span.low for span in channels])


def _inputs(channels: Sequence[Span]) -> dict[str, Span]:
    return dict(zip("abcd", channels, strict=True))
