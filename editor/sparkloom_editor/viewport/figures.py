"""How a node looks in the viewport. Any node with a place has a figure, made from its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import sparkloom_sim as sl
from sparkloom_editor.animation import channels_at, relevant
from sparkloom_editor.viewport import outlines
from sparkloom_editor.viewport.lens import Floats, unit
from sparkloom_render.view import axes_along
from sparkloom_sim.params import Asset, Number, Param, Vector
from sparkloom_sim.runtime.placement import rotation_matrix

ANCHORS = ("position", "goal")  # the first that a node has is its place
POINTERS = ("normal", "axis", "direction")  # vectors that turn a node which has no `rotation`
VECTORS, NUMBERS = {"position", "rotation", "scale", *POINTERS}, {"scale", "spread", "fov"}
AIM_LENGTH = 0.6  # metres


def is_spatial(param: Param[Any]) -> bool:
    """The kind matters too, since a group may give its parameters any names."""
    names = VECTORS if isinstance(param, Vector) else NUMBERS
    return isinstance(param, Number | Vector) and (param.name in names or param.unit == "m")


def turning_y_to(direction: Floats) -> Floats:
    right, up, along = axes_along(direction)
    return np.column_stack([right, along, -up])


@dataclass(frozen=True, eq=False)
class Figure:
    node: sl.Node
    params: Mapping[str, Param[Any]]  # those that have an effect
    wired: frozenset[str]
    values: Mapping[str, Any]  # the spatial ones at the playhead: numbers, and arrays for vectors
    mesh: Floats | None

    @staticmethod
    def of(
        effect: sl.Effect, node: sl.Node, time: float, through_wires: Mapping[str, Any], mesh: Floats | None
    ) -> "Figure | None":
        params, wired = relevant(effect, node), effect.wired_inputs(node.id)
        stored = {**node.params, **through_wires}
        channels = {
            name: channels_at(stored[name], time)
            for name, param in params.items()
            if is_spatial(param) and stored[name] is not None
        }
        values = {name: each if len(each) > 1 else float(each[0]) for name, each in channels.items()}
        return (
            Figure(node, params, wired, values, mesh)
            if any(np.ndim(values.get(name, 0)) for name in ANCHORS)
            else None
        )

    @property
    def anchor(self) -> str:
        return next(name for name in ANCHORS if np.ndim(self.values.get(name, 0)))

    @property
    def position(self) -> Floats:
        return np.asarray(self.values[self.anchor])

    @property
    def shape(self) -> str:
        return str(self.node.params["shape"]) if "shape" in self.params else ""

    @property
    def has_mesh(self) -> bool:
        return isinstance(self.params.get("mesh"), Asset)

    @property
    def is_drawn_solid(self) -> bool:
        return "gloss" in self.params

    @property
    def is_always_outlined(self) -> bool:
        """A solid is plain to see, and a light's reach is only clutter."""
        return not self.is_drawn_solid and "intensity" not in self.params

    @property
    def turned_by(self) -> str | None:
        return next((name for name in ("rotation", *POINTERS) if name in self.values), None)

    def can_set(self, name: str | None) -> bool:
        return name in self.values and name not in self.wired

    @cached_property
    def turn(self) -> Floats:
        if self.turned_by == "rotation":
            return rotation_matrix(self.values["rotation"])
        return turning_y_to(self.values[self.turned_by]) if self.turned_by else np.eye(3)

    def to_world(self, points: Floats) -> Floats:
        return np.asarray(points @ self.turn.T + self.position)

    @cached_property
    def body(self) -> Floats:
        """Its outline, in the world."""
        of = self.values
        if self.has_mesh:
            local = outlines.NOTHING if self.mesh is None else self.mesh * of["scale"]
        elif self.shape:
            local = outlines.SHAPES[self.shape](of) if self.shape in outlines.SHAPES else outlines.NOTHING
        elif "pose" in self.params and "height" in of:  # a person
            local = outlines.capsule(of["height"] / 8, of["height"] * 3 / 4)
        elif "span" in of:
            local = np.array([[np.zeros(3), of["span"]]])
        elif "normal" in of:
            local = outlines.plane()
        elif "reach" in of and "spread" in of:
            local = outlines.cone(of["spread"], of["reach"])
        elif "axis" in of:
            radius = of.get("radius", 0)
            local = np.concatenate([outlines.circle(radius), [[-outlines.UP, outlines.UP]]])
        elif "projection" in self.params and "target" in of:
            local = (
                outlines.frustum(of.get("fov", 30), AIM_LENGTH) @ turning_y_to(of["target"] - self.position).T
            )
        else:
            radius = of.get("radius", of.get("reach"))
            local = outlines.capsule(radius) if radius else outlines.NOTHING
        return self.to_world(local)

    @cached_property
    def details(self) -> Floats:
        """What it shows only while it is selected: where it aims."""
        of, parts = self.values, [outlines.NOTHING]
        if "target" in of:
            parts.append(np.array([[self.position, of["target"]]]))
        if "direction" in of and "spread" in of and "reach" not in of:
            aim = turning_y_to(unit(of["direction"]))
            parts.append(self.to_world(outlines.cone(of["spread"], AIM_LENGTH) @ aim.T))
        return np.concatenate(parts)
