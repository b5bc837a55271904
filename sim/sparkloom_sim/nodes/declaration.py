"""What every node type declares: its name, ports and parameters."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from sparkloom_sim.expr.random import Dice, salt
from sparkloom_sim.expr.trace import Expr, Kind, uniform
from sparkloom_sim.expr.vectors import Value
from sparkloom_sim.nodes.particle import Clock, Particle
from sparkloom_sim.params import Keys, Param


class Wire(StrEnum):
    PARTICLES = "particles"
    EVENTS = "events"
    VALUES = "values"


class Family(StrEnum):
    """The palette's sections, in order."""

    EMITTER = "Emitters"
    FORCE = "Forces"
    INTERACTION = "Interactions"
    COLLIDER = "Colliders"
    LIFE = "Death and events"
    ATTRIBUTE = "Attributes"
    RENDERER = "Renderers"
    VALUE = "Values"
    SCENE = "Scene"
    GROUP = "Groups"
    ANNOTATION = "Notes"


class Port(NamedTuple):
    name: str
    wire: Wire
    help: str = ""


PARTICLES = Port("particles", Wire.PARTICLES, "The particle stream.")


class Graph(Protocol):
    """The effect round a node, as its maths sees it."""

    @property
    def clock(self) -> Clock: ...
    def stored(self, node: str, param: str) -> Any: ...
    def held(self, node: str, param: str) -> Any: ...
    def is_wired(self, node: str, port: str) -> bool: ...
    def wired(self, node: str, param: str, particle: Particle) -> Value | None: ...
    def camera(self, particle: Particle) -> NodeType | None: ...


class NodeType:
    """A subclass declares a node type. An instance is one node, reading its parameters for one particle.

    The docstring's first paragraph is the node's help. Parameters are class attributes.
    """

    type: ClassVar[str]
    family: ClassVar[Family]
    synonyms: ClassVar[tuple[str, ...]] = ()
    inputs: ClassVar[tuple[Port, ...]] = (PARTICLES,)  # besides the parameters that take a wire
    outputs: ClassVar[tuple[Port, ...]] = (PARTICLES,)

    label: ClassVar[str]
    help: ClassVar[str]
    params: ClassVar[Mapping[str, Param[Any]]]

    def __init_subclass__(cls) -> None:
        # A type's own parameters come before those that it shares with its family.
        names = [name for base in cls.__mro__ for name in vars(base)]
        cls.params = {name: param for name in names if isinstance(param := getattr(cls, name, None), Param)}
        cls.help = " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())
        if "type" in vars(cls):
            words = cls.type.split("_")
            cls.label = " ".join(word if word in ("over", "to") else word.title() for word in words)

    @classmethod
    def input(cls, name: str) -> Port | None:
        if name in cls.params and "wire" in cls.params[name].modes:
            return Port(name, Wire.VALUES, cls.params[name].help)
        return next((port for port in cls.inputs if port.name == name), None)

    @classmethod
    def output(cls, name: str) -> Port | None:
        return next((port for port in cls.outputs if port.name == name), None)

    @classmethod
    def relevant(cls, params: Mapping[str, Any], wired: frozenset[str]) -> list[Param[Any]]:
        """The parameters that have any effect, given the others' values and the inputs that are wired."""
        return [param for param in cls.params.values() if param.applies(params)]

    def __init__(self, graph: Graph, id: str, particle: Particle) -> None:
        self.graph, self.id, self.particle = graph, id, particle

    def at(self, particle: Particle) -> Self:
        """This node, reading its parameters for a particle in another state or at another time."""
        return self.__class__(self.graph, self.id, particle)

    @property
    def time(self) -> Expr:
        return self.particle.time

    @property
    def step_duration(self) -> Expr:
        duration = self.particle.step_duration
        return self.graph.clock.step_length if duration is None else duration

    def stored(self, param: str) -> Any:
        """A parameter as the document has it. Any change to one read this way traces the maths again."""
        return self.graph.stored(self.id, param)

    def held(self, param: str) -> Any:
        """The same, for a reader that depends only on its form, or that makes uniforms of its numbers."""
        return self.graph.held(self.id, param)

    def wired(self, param: str) -> Value | None:
        return self.graph.wired(self.id, param, self.particle)

    def is_on(self, param: str) -> bool:
        """Whether an optional parameter has a value or a wire."""
        return self.held(param) is not None or self.graph.is_wired(self.id, param)

    def varies(self, param: str) -> bool:
        """Whether a parameter may change over time."""
        return isinstance(self.held(param), Keys) or self.graph.is_wired(self.id, param)

    def salt(self, purpose: str) -> Expr:
        """32 bits of this node's own, the same for all particles."""
        return uniform((self.id, "salt", purpose), salt(self.graph.clock.seed, self.id, purpose), Kind.INT)

    def dice(self, purpose: str, *, each_step: bool = False) -> Dice:
        """Random values for this particle: fixed for its life, or new on each step."""
        key = self.particle.key ^ self.salt(purpose)
        return Dice(key ^ self.graph.clock.step_key(self.particle.step) if each_step else key)

    def check(self) -> str | None:
        """A warning about settings that are probably a mistake. Raises EffectError if the node cannot run."""
        return None
