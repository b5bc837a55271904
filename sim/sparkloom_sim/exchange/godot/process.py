"""Writes the particle shader: templates/process.gdshader, round the effect's translated maths."""

import math
from collections.abc import Hashable, Mapping
from string import Template

from sparkloom_sim.compiler import layout
from sparkloom_sim.exchange.godot.census import Slots
from sparkloom_sim.exchange.godot.glsl import Names, Translator, indented, literal
from sparkloom_sim.exchange.godot.lineage import SCHEDULED, SITE, Generation
from sparkloom_sim.exchange.godot.plan import ParticleNode, Plan
from sparkloom_sim.exchange.godot.tscn import template
from sparkloom_sim.expr.program import Kernel
from sparkloom_sim.expr.trace import Kind, Table

NEVER = 1e9  # steps
_WORDS = [f"USERDATA{number}.{axis}" for number in range(2, 7) for axis in "xyzw"]
_TYPES = {"number": "float", "vector": "vec3", "colour": "vec4"}


class ProcessShader:
    def __init__(self, plan: Plan, drawn: ParticleNode, slots: Slots) -> None:
        self._drawn, self._slots, self._params = drawn, slots, drawn.renderer.at(0)
        is_own = drawn.renderer.part.holder is None
        self._translator, self._fields = Translator(plan.live if is_own else {}), Names("its")
        self.exposed = list(plan.exposed.values()) if is_own else []
        # A trail is cut into pieces, with a slot for each. Two more are always growing or shrinking.
        is_trail = drawn.renderer.type == "trails"
        self.pieces = (
            math.ceil(self._params["length"] / self._params["interval"] - 1e-3) + 2 if is_trail else 1
        )
        self.amount = math.prod(slots.counts) * self.pieces
        maths = self._maths()
        self.code = Template(template("process.gdshader")).substitute(
            geometry=template("geometry.gdshaderinc"),
            declarations="\n".join(self._declarations()),
            maths="\n".join(maths),
            load="\n".join(indented(self._copies(storing=False))),
            store="\n".join(indented(self._copies(storing=True))),
        )

    @property
    def tables(self) -> dict[str, Table]:
        return {f"table_{place}": table for place, table in enumerate(self._translator.tables.values())}

    def _declarations(self) -> list[str]:
        (renderer, lineage), slots = self._drawn, self._slots
        clock, births = renderer.part.pipeline.clock, lineage.births

        def in_steps(seconds: float) -> float:
            return min(round(seconds * clock.steps_per_second, 6), NEVER)

        turns = [in_steps(time) for time in (births.start, births.stop, *births.knots)]
        knots = [f"vec2({literal(math.ceil(turn))}, {literal(turn % 1)})" for turn in turns if turn % 1]
        knots.append("vec2(-1.0)")  # an array cannot be empty
        opening = slots.origin - in_steps(renderer.part.delay)
        wholes = {
            "PERIOD": clock.loop_steps or 0,
            "ORIGIN": slots.origin,
            "FIRST_NEEDED": max(slots.origin, math.floor(opening)) - slots.span,
            "RING": slots.counts[0],
            "SLOTS_EACH": self.amount // slots.counts[0],
            "PIECES": self.pieces,
            "LAST_GENERATION": len(slots.counts) - 1,
            "KNOT_COUNT": len(knots),
        }
        numbers = {
            "RATE": clock.steps_per_second,
            "OPENING": opening,
            "START": in_steps(births.start),
            "STOP": min(in_steps(births.stop), clock.loop_steps or NEVER),
            "REPEAT": births.repeat * clock.steps_per_second if births.repeat else NEVER,
        }
        flags = [renderer.type, *["capped"] * slots.is_capped]
        if renderer.type == "trails":
            numbers |= {"INTERVAL": self._params["interval"], "TRAIL_LENGTH": self._params["length"]}
        elif renderer.type == "meshes":
            flags.append(f"facing_{self._params['facing']}")
        columns = dict(SCHEDULED)
        for generation in lineage.generations:
            columns |= generation.kept | generation.told
        return [
            *[f"#define {flag.upper()}" for flag in flags],
            *[f"const int {name} = {value};" for name, value in wholes.items()],
            *[f"const float {name} = {literal(value)};" for name, value in numbers.items()],
            f"const vec2 KNOTS[{len(knots)}] = vec2[{len(knots)}]({', '.join(knots)});",
            *[f"uniform {_TYPES[each.kind]} {each.uniform};" for each in self.exposed],
            *[f"uniform sampler2D {name};" for name in self.tables],
            "",
            "struct Particle {",
            *[f"\t{kind} {self._fields[name]};" for name, kind in columns.items()],
            "};",
        ]

    def _maths(self) -> list[str]:
        lineage, sites = self._drawn.lineage, self._slots.sites
        translate, lines = self._translator.statements, []
        for name, kernel in (("rate", lineage.births.rate), ("burst", lineage.births.burst)):
            body = [
                "int now = 0;",
                "float shortfall = 0.0;",
                *translate(kernel, str, lambda _: "float result"),
            ]
            if name == "burst" and sites is not None:
                body = [f"float result = {literal(sites.shape[1])};"]
            lines += _function(f"float {name}_at(float time, int draw)", [*body, "return result;"])
        placing = []
        if sites is not None:
            table, told = Table(sites.T), lineage.generations[0].told
            placing = [
                f"{self._own(name)} = {self._translator.row(table, 'order', axis)};"
                for axis, name in enumerate(SITE)
                if name in told
            ]
        lines += _function("void place_on_site(inout Particle p, int order)", placing)
        for place, generation in enumerate(lineage.generations):
            lines += self._kernel(f"spawn_{place}", generation.spawn) + self._kernel(
                f"step_{place}", generation.step
            )
        look = ["Look look;", *translate(lineage.look, self._own, "look.{}".format), "return look;"]
        lines += _function("Look look_of(Particle p, int now, float shortfall)", look)
        return lines + self._advance()

    def _own(self, column: str) -> str:
        return f"p.{self._fields[column]}"

    def _kernel(self, name: str, kernel: Kernel) -> list[str]:
        def record(queue: Hashable, fields: Mapping[str, str]) -> list[str]:
            if queue == layout.DEATHS:
                return ["dies = true;"]
            told = [f"child.{self._fields[key]} = {text};" for key, text in fields.items() if key != "count"]
            lines = [*told, "child.its_serial += left;", f"left -= {fields['count']};"]
            return ["if (left >= 0) {", *indented(lines), "}"]

        body = self._translator.statements(kernel, self._own, self._own, record)
        return _function(
            f"bool {name}(inout Particle p, int now, inout Particle child, inout int left)",
            ["float shortfall = 0.0;", "bool dies = false;", *body, "return dies;"],
        )

    def _advance(self) -> list[str]:
        """`left` counts the births that a parent has yet to make before this slot's own."""
        counts, lines = self._slots.counts, ["Particle child = p;", "bool dies = false;"]
        for place, following in enumerate([*counts[1:], 1]):
            stride = math.prod(counts[place + 2 :]) * self.pieces
            body = [
                "if (newborn) {",
                f"\tleft = slot / {stride} % {following};",
                f"\tdies = spawn_{place}(p, now, child, left);",
                "} else {",
                f"\tdies = step_{place}(p, now, child, left);",
                "}",
                "follow(p, child, now, left, dies, generation, newborn);",
            ]
            lines += [f"if (generation == {place}) {{", *indented(body), "}"]
        arguments = (
            "inout Particle p, int now, int slot, inout int left, inout int generation, inout bool newborn"
        )
        return _function(f"void advance({arguments})", lines)

    def _copies(self, *, storing: bool) -> list[str]:
        lines = []
        for place, generation in enumerate(self._drawn.lineage.generations):
            lines += [f"if (generation == {place}) {{", *indented(self._copy(generation, storing)), "}"]
        return lines

    def _copy(self, generation: Generation, storing: bool) -> list[str]:
        lines = []
        for (name, kind), word in zip(generation.kept.items(), _WORDS, strict=False):
            own = self._own(name)
            if kind is Kind.FLOAT:
                lines.append(f"{word} = {own};" if storing else f"{own} = {word};")
            else:
                lines.append(
                    f"{word} = intBitsToFloat({own});" if storing else f"{own} = floatBitsToInt({word});"
                )
        return lines


def _function(signature: str, body: list[str]) -> list[str]:
    return [f"{signature} {{", *indented(body), "}", ""]
