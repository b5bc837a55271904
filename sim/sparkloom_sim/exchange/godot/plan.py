"""Decides what of an effect goes into the scene, and says what does not. It simulates nothing."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from sparkloom_sim.compiler import Pipeline, compile_effect
from sparkloom_sim.compiler.tracer import Tracer
from sparkloom_sim.compiler.wiring import Wiring
from sparkloom_sim.document import Effect, Node
from sparkloom_sim.errors import Diagnostic, EffectError
from sparkloom_sim.exchange.drawn import SRGB_LOST, loss
from sparkloom_sim.exchange.godot.glsl import Names, Translator
from sparkloom_sim.exchange.godot.lineage import Lineage, trace_lineage
from sparkloom_sim.expr.analysis import reachable
from sparkloom_sim.expr.trace import STEP, Expr
from sparkloom_sim.expr.vectors import leaves
from sparkloom_sim.nodes import PARTICLES
from sparkloom_sim.nodes.declaration import Family
from sparkloom_sim.nodes.materials import Solid
from sparkloom_sim.nodes.roles import Constraint, Force, Killer, Modifier, Renderer, Watcher
from sparkloom_sim.params import Keys, Range, Varying
from sparkloom_sim.runtime.placement import Placement
from sparkloom_sim.runtime.props import Params

RENDERERS = ("sprites", "points", "streaks", "trails", "meshes")
MOST_LINEAGES = 16  # ways for events to lead to one emitter
_ROLES = (Force, Constraint, Modifier, Killer, Watcher, Renderer)
_FAMILIES = (Family.FORCE, Family.COLLIDER, Family.LIFE, Family.ATTRIBUTE, Family.RENDERER)
_IN_THE_PARTICLE_SHADER = ("intensity", "scale", "variety")  # of a renderer's settings
_SHAPING = ("radius", "height", "thickness", "corner_a", "corner_b", "corner_c")


class Exposed(NamedTuple):
    uniform: str
    kind: str  # as the Parameter node has it
    value: tuple[float, ...]


@dataclass(eq=False)
class Part:
    """The effect itself, or one that is placed in it."""

    pipeline: Pipeline
    holder: tuple[Part, str] | None = None  # the part and the node that place it
    delay: float = 0.0  # seconds from the scene's start to its frame 0
    _params: dict[tuple[str, int], Params] = field(default_factory=dict)

    def name(self, node: str) -> str:
        return f"{self.holder[0].name(self.holder[1])}/{node}" if self.holder else node

    @property
    def prewarm_steps(self) -> int:
        settings = self.pipeline.effect.settings
        return round(settings.prewarm * settings.fps) * settings.substeps

    @property
    def moves(self) -> bool:
        return self.holder is not None and self.holder[0].changes(self.holder[1])

    def changes(self, node: str) -> bool:
        return self.moves or self.pipeline.presentations[node].changes

    def params(self, node: str, seconds: float) -> Mapping[str, Any]:
        """A node's parameters at a time of the scene, in the scene's space."""
        shown = self.pipeline.presentations[node]
        steps = round(max(seconds - self.delay, 0) * self.pipeline.clock.steps_per_second)
        step = self.prewarm_steps + steps if shown.changes else 0
        params = self._params.setdefault((node, step), Params(shown, step))
        return self.placement(seconds).params(shown.type, params) if self.holder else params

    def placement(self, seconds: float) -> Placement:
        if self.holder is None:
            return Placement("", np.zeros(3), np.eye(3), 1.0)
        return Placement.of("", self.holder[0].params(self.holder[1], seconds))


class Shown(NamedTuple):
    part: Part
    node: str

    @property
    def name(self) -> str:
        return self.part.name(self.node)

    @property
    def type(self) -> str:
        return self.part.pipeline.presentations[self.node].type

    @property
    def changes(self) -> bool:
        return self.part.changes(self.node)

    def at(self, seconds: float) -> Mapping[str, Any]:
        return self.part.params(self.node, seconds)


class ParticleNode(NamedTuple):
    """One GPUParticles3D."""

    renderer: Shown
    lineage: Lineage


class Plan:
    def __init__(self, effect: Effect, *, camera: bool = True, scenery: bool = True) -> None:
        self.has_camera, self._has_scenery = camera, scenery
        self.drawn: list[ParticleNode] = []
        self.props: list[Shown] = []
        self.runnable: dict[Part, Effect] = {}  # each part, with all that Godot will not run muted
        self.exposed: dict[str, Exposed] = {}
        self.live: dict[Hashable, str] = {}  # the shader's text for each traced uniform that is exposed
        self._losses: dict[Diagnostic, None] = {}
        self._expose(effect)
        self._add(Part(compile_effect(effect)))
        self._check_sorting()

    @property
    def losses(self) -> list[Diagnostic]:
        return list(self._losses)

    def of_type(self, *types: str) -> list[Shown]:
        return [prop for prop in self.props if prop.type in types]

    @property
    def scenery(self) -> list[Shown]:
        return [prop for prop in self.props if _is(prop.part.pipeline.effect.by_id[prop.node], Solid)]

    def lose(self, node: str, message: str) -> None:
        self._losses[loss(node, message)] = None

    def _expose(self, effect: Effect) -> None:
        names = Names("exposed")
        for node in effect.nodes:
            if node.type != "parameter" or node.muted or not node.declaration:
                continue
            name, kind = node.params["name"], node.params["kind"]
            param, stored = node.declaration.params[kind], node.params[kind]
            assert isinstance(param, Varying)
            if isinstance(stored, Keys | Range) or any(link.target == node.id for link in effect.links):
                self.lose(node.id, "is not a constant, so it works in Godot but cannot be set there.")
                continue
            own = Exposed(names[name], kind, tuple(param.channels(stored)))
            if self.exposed.setdefault(name, own) != own:
                self.lose(node.id, "differs from another of its name, so it cannot be set in Godot.")
                continue
            for index, axis in enumerate([""] if kind == "number" else [".x", ".y", ".z", ".w"]):
                self.live[(node.id, kind), index] = own.uniform + axis

    def _add(self, part: Part) -> None:
        pipeline, effect = part.pipeline, part.pipeline.effect
        dropped = {node.id for node in effect.nodes if not node.muted and not self._can_run(part, node)}
        for link in effect.links:
            if link.source in dropped and link.input == "trigger":
                self.lose(part.name(link.target), f"gets no events from '{link.source}', which is left out.")
        muted = [
            replace(node, muted=True) if node.id in {*dropped, *pipeline.placed} else node
            for node in effect.nodes
        ]
        self.runnable[part] = effect = replace(effect, nodes=tuple(muted))
        tracer = Tracer(Wiring(effect))
        for emitter, system in pipeline.systems.items():
            for drawing in system.drawings:
                if drawing.type in RENDERERS and drawing.node in pipeline.presentations:
                    self._draw(Shown(part, drawing.node), tracer, emitter)
        for node, shown in pipeline.presentations.items():
            is_in_charge = shown.type in ("camera", "picture") and not (
                part.holder or self.of_type(shown.type)
            )
            if node in pipeline.placed:
                self._place(part, node)
            elif (
                is_in_charge
                or shown.type == "light"
                or (self._has_scenery and _is(effect.by_id[node], Solid))
            ):
                self._show(Shown(part, node))

    def _can_run(self, part: Part, node: Node) -> bool:
        """Where it cannot, that is noted as a loss."""
        declared = node.declaration
        if declared is None or declared.family is Family.GROUP or PARTICLES not in declared.outputs:
            return True
        if node.type == "emitter":
            return True
        if PARTICLES not in declared.inputs:
            reason = f"a Godot shader cannot make the particles of a {declared.label}."
        elif issubclass(declared, Renderer) and node.type not in RENDERERS:
            reason = f"Godot draws each particle alone, which will not do for {declared.label}."
        elif declared.family not in _FAMILIES or not issubclass(declared, _ROLES):
            reason = f"a particle in Godot cannot see the others, so {declared.label} does nothing."
        else:
            return True
        self.lose(part.name(node.id), f"is left out: {reason}")
        return False

    def _place(self, part: Part, node: str) -> None:
        clock = part.pipeline.clock
        start = part.pipeline.presentations[node].fixed["start"] - part.prewarm_steps / clock.steps_per_second
        if clock.loop_steps:
            self.lose(part.name(node), "plays on in Godot, and does not start again with each loop.")
        self._check_settings(Shown(part, node))
        self._add(Part(part.pipeline.placed[node], (part, node), part.delay + start))

    def _draw(self, renderer: Shown, tracer: Tracer, emitter: str) -> None:
        part = renderer.part
        found: list[Lineage] = []
        try:
            for emitters in self._ancestries(part, tracer.wiring, (emitter,)):
                if len(found) == MOST_LINEAGES:
                    raise EffectError(f"events lead to it in more than {MOST_LINEAGES} ways.")
                found.append(trace_lineage(tracer, emitters, renderer.node))
                for kernel in found[-1].kernels:
                    Translator({}).statements(kernel, str, str)  # finds what has no translation
        except EffectError as error:
            self.lose(part.name(emitter), f"is left out: {error.reason}")
            return
        for lineage in found:
            self.drawn.append(ParticleNode(renderer, lineage))
            for place, generation in enumerate(lineage.generations):
                name = part.name(generation.emitter)
                if place and "id" in generation.told:
                    self.lose(name, "its ids are read by maths, and a child's id is another number in Godot.")
                if tracer.held(generation.emitter, "cap") is not None:
                    self.lose(
                        name, "Godot cannot count live particles, so births differ once the cap is reached."
                    )
        if found:
            self._check_settings(renderer)
            params = renderer.at(0)
            if params.get("lit") and params["shadow"] > 0:
                self.lose(renderer.name, "is lit in Godot, but does not shade itself.")

    def _ancestries(self, part: Part, wiring: Wiring, line: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        """Each chain of emitters that runs from an untriggered one into `line`."""
        node = wiring.effect.by_id[line[0]]
        if node.muted:
            return
        if not any(link.input == "trigger" for link in wiring.entering[node.id]):
            yield line
        for parent in wiring.parents(node.id):
            if parent in line:
                self.lose(part.name(node.id), "its events lead back to it, and those births are left out.")
            else:
                yield from self._ancestries(part, wiring, (parent, *line))

    def _show(self, prop: Shown) -> None:
        self.props.append(prop)
        self._check_settings(prop)
        params, values = prop.at(0), prop.part.pipeline.presentations[prop.node].values
        if prop.type == "picture":
            if params["bloom"] and self.has_camera:
                self.lose(prop.name, "its bloom becomes Godot's glow, which is close but not the same.")
            if params["blending"] == "srgb":
                self.lose(prop.name, SRGB_LOST)
            if params["image"] and self.has_camera:
                self.lose(prop.name, "its background image is left out.")
        elif prop.type not in ("camera", "light"):
            for name in _SHAPING:
                if name in values and STEP in reachable(leaves(values[name])):
                    self.lose(prop.name, f"is drawn in Godot with the {name} that it has on frame 0.")

    def _check_settings(self, shown: Shown) -> None:
        presentation = shown.part.pipeline.presentations[shown.node]
        for name, value in presentation.values.items():
            if shown.part.holder or (shown.type in RENDERERS and name in _IN_THE_PARTICLE_SHADER):
                continue
            read = [item for item in reachable(leaves(value)) if isinstance(item, Expr)]
            if any(item.op == "uniform" and item.data[0] in self.live for item in read):
                self.lose(shown.name, f"as it is drawn, its {name} does not follow a parameter set in Godot.")

    def _check_sorting(self) -> None:
        quads = [each.renderer for each in self.drawn if each.renderer.type != "meshes"]
        blends = [each.at(0)["blend"] for each in quads]
        for renderer, blend in zip(quads, blends, strict=True):
            if blend != "additive" and len(quads) > 1 and set(blends) != {"multiply"}:
                self.lose(renderer.name, "Godot draws it wholly before or behind each other renderer.")
            if blend in ("alpha", "premultiplied") and renderer.at(0)["sort"] == "birth":
                self.lose(
                    renderer.name, "its particles never swap in Godot, but the newest is not always on top."
                )


def _is(node: Node, role: type) -> bool:
    return node.declaration is not None and issubclass(node.declaration, role)
