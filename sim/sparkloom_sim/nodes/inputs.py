"""Value nodes that read something: the particle, the clock, chance, or a setting of the effect."""

from sparkloom_sim.expr.maths import smoothstep
from sparkloom_sim.expr.noise import curl_noise, noise
from sparkloom_sim.expr.trace import maximum
from sparkloom_sim.expr.vectors import TINY, Value, Vec3, mix
from sparkloom_sim.nodes.declaration import Port, Wire
from sparkloom_sim.nodes.fields import Noisy
from sparkloom_sim.nodes.particle import READABLE
from sparkloom_sim.nodes.roles import ValueSource
from sparkloom_sim.nodes.shapes import Shaped
from sparkloom_sim.params import Choice, Colour, Number, Text, Toggle, Vector


class Attribute(ValueSource):
    """Reads an attribute of the particle."""

    type = "attribute"
    synonyms = ("get", "read", *READABLE)

    attribute = Choice("age", "What to read. Life runs from 0 to 1.", options=(*READABLE, "named"))
    name = Text("heat", "The name that a Set Attribute gave it.", when={"attribute": ("named",)})

    def result(self, port: str) -> Value:
        return self.particle.get(self.name if self.attribute == "named" else self.attribute)


class Time(ValueSource):
    """The effect's time, which starts again on each loop."""

    type = "time"
    synonyms = ("clock", "seconds", "delta")
    outputs = (
        Port("value", Wire.VALUES, "Seconds since the effect began."),
        Port("step", Wire.VALUES, "Seconds that the particle spends in this step."),
    )

    def result(self, port: str) -> Value:
        return self.time if port == "value" else self.step_duration


class Random(ValueSource):
    """A random value for each particle. Every wire from one node carries the same value."""

    type = "random"
    synonyms = ("chance", "dice", "gaussian")

    kind = Choice(
        "number",
        "Even; bell-shaped, with the bounds two deviations out; three numbers; or a direction that long.",
        options=("number", "normal", "vector", "direction"),
    )
    low = Number(0, "The lower bound.")
    high = Number(1, "The upper bound.")
    each_step = Toggle(False, "A new value on each step, instead of one for life.")

    def result(self, port: str) -> Value:
        dice = self.dice("value", each_step=self.each_step)
        share = 0.5 + dice.normal() * 0.25 if self.kind == "normal" else dice.unit()
        first = mix(self.low, self.high, share)
        if self.kind == "vector":
            return Vec3(first, mix(self.low, self.high, dice.unit()), mix(self.low, self.high, dice.unit()))
        return dice.direction() * first if self.kind == "direction" else first


class Noise(ValueSource, Noisy):
    """Smooth noise at the particle's position, or at a point that you give."""

    type = "noise"
    synonyms = ("perlin", "simplex", "curl", "flicker")
    outputs = (
        Port("value", Wire.VALUES, "Mostly between minus and plus the amplitude."),
        Port("curl", Wire.VALUES, "A swirling vector. Wire it to a Drag's wind for smoke."),
    )

    amplitude = Number(1, "Multiplies the result.")
    point = Vector((0, 0, 0), "Where to sample it, instead of at the particle.", unit="m", optional=True)

    def result(self, port: str) -> Value:
        point = self.point if self.is_on("point") else self.particle.position
        return (
            self.layered(noise, point) if port == "value" else self.layered(curl_noise, point)
        ) * self.amplitude


class Region(ValueSource, Shaped):
    """1 inside a shape, falling to 0 outside it. Wire it to a force's influence, or to any condition."""

    type = "region"
    synonyms = ("falloff", "zone", "volume", "mask", "distance")
    outputs = (
        Port("value", Wire.VALUES, "From 1 inside to 0 beyond the falloff."),
        Port("distance", Wire.VALUES, "To the shape's surface. Below zero inside."),
        Port("normal", Wire.VALUES, "The direction away from the shape."),
    )

    falloff = Number(
        0.5, "How far outside the shape it reaches, fading smoothly.", unit="m", low=0, slider=(0, 5)
    )
    invert = Toggle(False, "Swaps inside and outside.")

    def result(self, port: str) -> Value:
        distance, normal = self.nearest(self.particle.position)
        outside = smoothstep(distance / maximum(self.falloff, TINY))
        if port == "value":
            return outside if self.invert else 1 - outside
        return distance if port == "distance" else normal


class Parameter(ValueSource):
    """A named value that scripts and the command line can set, and that many wires can share."""

    type = "parameter"
    synonyms = ("constant", "exposed", "input", "variable", "number", "colour", "color")

    name = Text("amount", "What `--set` and `with_parameter` call it.")
    kind = Choice("number", "Its type.", options=("number", "vector", "colour"))
    number = Number(1, "The value.", when={"kind": ("number",)})
    vector = Vector((0, 0, 0), "The value.", when={"kind": ("vector",)})
    colour = Colour("#ffffff", "The value.", when={"kind": ("colour",)})

    def result(self, port: str) -> Value:
        wired = self.wired(self.kind)  # keeps its type, so that a group's input can carry anything
        return getattr(self, self.kind) if wired is None else wired
