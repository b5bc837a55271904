"""Moves what a placed effect shows into the effect that holds it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.nodes import catalogue


def rotation_matrix(degrees: tuple[float, ...]) -> NDArray[np.float64]:
    """About X, then Y, then Z."""
    matrix = np.eye(3)
    for axis, angle in enumerate(np.radians(degrees)):
        turn, plane = np.eye(3), [(axis + 1) % 3, (axis + 2) % 3]
        turn[np.ix_(plane, plane)] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        matrix = turn @ matrix
    return matrix


def rotation_degrees(matrix: NDArray[np.float64]) -> tuple[float, ...]:
    level = np.hypot(matrix[0, 0], matrix[1, 0])
    if level < 1e-7:  # X and Z turn about the same line, so X can do it all
        x, z = np.arctan2(-matrix[1, 2], matrix[1, 1]), 0.0
    else:
        x, z = np.arctan2(matrix[2, 1], matrix[2, 2]), np.arctan2(matrix[1, 0], matrix[0, 0])
    return tuple(np.degrees([x, np.arctan2(-matrix[2, 0], level), z]).tolist())


@dataclass(frozen=True, eq=False)
class Placement:
    node: str
    position: NDArray[np.float64]
    turn: NDArray[np.float64]
    scale: float

    @staticmethod
    def of(node: str, params: Mapping[str, Any]) -> Placement:
        return Placement(
            node, np.array(params["position"]), rotation_matrix(params["rotation"]), params["scale"]
        )

    def name(self, inner: str) -> str:
        return f"{self.node}/{inner}"

    def vectors(self, vectors: NDArray[Any]) -> NDArray[np.float32]:
        """Of the shape (n, 3). Written out, because a matrix product's bits depend on its library."""
        x, y, z = (self.turn * self.scale).astype(np.float32).T[:, :, None]
        return np.transpose(x * vectors[:, 0] + y * vectors[:, 1] + z * vectors[:, 2])

    def points(self, points: NDArray[Any]) -> NDArray[np.float32]:
        return self.vectors(points) + self.position.astype(np.float32)

    def attribute(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        if name == "position" or name.startswith("drawn.history."):
            values = self.points(values)
        elif name == "velocity":
            values = self.vectors(values)
        elif name == "size":
            values = values * np.float32(self.scale)
        values.flags.writeable = False
        return values

    def params(self, node_type: str, params: Mapping[str, Any]) -> dict[str, Any]:
        declared, moved = catalogue()[node_type].params, dict(params)
        for name, value in params.items():
            if value is None or name not in declared:
                continue
            if name == "position":
                moved[name] = tuple(self.points(np.array([value]))[0].tolist())
            elif name == "rotation":
                moved[name] = rotation_degrees(self.turn @ rotation_matrix(value))
            elif name in ("normal", "axis"):
                moved[name] = tuple((self.turn @ value).tolist())
            elif name == "scale" or declared[name].unit == "m":
                moved[name] = (
                    tuple(part * self.scale for part in value)
                    if isinstance(value, tuple)
                    else value * self.scale
                )
        return moved
