"""What an effect draws, known without simulating it."""

from collections.abc import Iterator

from sparkloom_sim.compiler import Pipeline
from sparkloom_sim.errors import Diagnostic
from sparkloom_sim.runtime.props import Params, Prop
from sparkloom_sim.runtime.simulation import Simulation

SRGB_LOST = "a 3D scene blends in linear light, not in sRGB, so cores will be cooler and edges wider."


class Drawn:
    """Renderers that particles reach, and props, with their parameters at the start."""

    def __init__(self, simulation: Simulation) -> None:
        self.renderers: list[Prop] = []
        self.props: list[Prop] = []
        self.undrawn: list[str] = []  # emitters
        self._add(simulation.pipeline, "")

    def _add(self, pipeline: Pipeline, prefix: str) -> None:
        systems = pipeline.systems.values()
        drawing = {drawn.node for system in systems for drawn in system.drawings}
        self.undrawn += [prefix + system.emitter for system in systems if not system.drawings]
        for node, shown in pipeline.presentations.items():
            prop = Prop(prefix + node, shown.type, Params(shown))
            if node in drawing:
                self.renderers.append(prop)
            elif not (prefix and shown.type in ("camera", "picture")):
                self.props.append(prop)
        for node, inner in pipeline.placed.items():
            self._add(inner, f"{prefix}{node}/")

    def undrawn_lost(self) -> Iterator[Diagnostic]:
        return (loss(node, "nothing draws it, so it is left out.") for node in self.undrawn)

    def surroundings_lost(self) -> Iterator[Diagnostic]:
        """For a format that carries particles into someone else's scene."""
        for prop in self.props:
            node, type, params = prop
            if prop.is_scenery:
                yield loss(node, "scenery is left out.")
            elif type == "light":
                yield loss(node, "lights are left out.")
            elif type == "picture":
                yield loss(node, "the background, sun, bloom and tone mapping are left out.")
                if params["blending"] == "srgb":
                    yield loss(node, SRGB_LOST)


def loss(node: str, message: str) -> Diagnostic:
    return Diagnostic(node, "warning", message)


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
