"""Soft bodies. Springs draw a skin to its rest shape, wherever that best fits, and it keeps its volume."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.solvers.native import native
from sparkloom_sim.solvers.operator import Floats, Ints
from sparkloom_sim.solvers.structures.constraints import Constraints

_SQUARINGS = 20  # of a matrix, to bring out its leading eigenvector


class SoftConstraints(Constraints):
    """Also reads the values `firmness` and `inflation`."""

    def rejoin(self) -> None:
        super().rejoin()
        structure, left = self.structure, self.left
        living = left.rows >= 0
        self._shares = structure.site_shares[living] / self.living_share
        self._rest = structure.sites[living] - np.sum(structure.sites[living] * self._shares[:, None], axis=0)
        self._gradients = np.zeros((len(self._rest), 3), np.float32)
        is_closed = left.faces.all() and (np.bincount(structure.face_links.ravel()) % 2 == 0).all()
        self._faces = structure.faces if is_closed else structure.faces[:0]
        a, b, c = self._rest[self._faces.T]
        self._volume = float(np.sum(a * np.cross(b, c))) / 6

    def solve(self, duration: float) -> None:
        super().solve(duration)
        grip = self.number("firmness") * duration * duration
        _match_shape(self.points, self._rest, self._shares, grip / (self.whole_mass + grip))
        if self._volume:
            _keep_volume(self.points, self._faces, self._volume * self.number("inflation"), self._gradients)


@native
def _match_shape(points: Floats, rest: NDArray[np.float64], shares: NDArray[np.float64], part: float) -> None:
    """Moves free points `part` of the way to `rest`, posed to fit them. Its centre of mass is at 0."""
    centre, spread = np.zeros(3), np.zeros((3, 3))
    for point in range(len(rest)):
        for axis in range(3):
            weighted = points[point, axis] * shares[point]
            centre[axis] += weighted
            for own in range(3):
                spread[own, axis] += rest[point, own] * weighted
    w, x, y, z = _best_turn(spread)
    for point in range(len(rest)):
        if points[point, 3] > 0:
            a, b, c = rest[point, 0], rest[point, 1], rest[point, 2]
            p, q, r = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
            goal = a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p
            for axis in range(3):
                points[point, axis] += (centre[axis] + goal[axis] - points[point, axis]) * part


@native
def _best_turn(spread: NDArray[np.float64]) -> tuple[float, float, float, float]:
    """As a unit quaternion: the leading eigenvector of Horn's matrix. It is never a reflection."""
    size = 1e-300
    for entry in spread.flat:
        size += abs(entry)
    trace, matrix, squared = spread[0, 0] + spread[1, 1] + spread[2, 2], np.zeros((4, 4)), np.zeros((4, 4))
    matrix[0, 0] = trace / size + 1 + 1e-9  # a tie goes to no turn at all
    for one in range(3):
        matrix[0, one + 1] = matrix[one + 1, 0] = (spread[one - 2, one - 1] - spread[one - 1, one - 2]) / size
        for other in range(3):
            matrix[one + 1, other + 1] = (spread[one, other] + spread[other, one]) / size
        matrix[one + 1, one + 1] += 1 - trace / size
    best = 0
    for _ in range(_SQUARINGS):
        for one in range(4):
            for other in range(4):
                squared[one, other] = 0
                for between in range(4):
                    squared[one, other] += matrix[one, between] * matrix[between, other]
        for one in range(4):
            best = one if squared[one, one] > squared[best, best] else best
        for one in range(4):
            for other in range(4):
                matrix[one, other] = squared[one, other] / squared[best, best]
    w, x, y, z = matrix[best, 0], matrix[best, 1], matrix[best, 2], matrix[best, 3]
    length = np.sqrt(w * w + x * x + y * y + z * z)
    return w / length, x / length, y / length, z / length


@native
def _keep_volume(points: Floats, faces: Ints, volume: float, gradients: Floats) -> None:
    gradients.fill(0)
    for face in range(len(faces)):
        a, b, c = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        x, y, z = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
        p, q, r = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
        for corner in (a, b, c):
            gradients[corner, 0] += y * r - z * q
            gradients[corner, 1] += z * p - x * r
            gradients[corner, 2] += x * q - y * p
    present, lightness = 0.0, 1e-300
    for point in range(len(gradients)):
        for axis in range(3):
            present += gradients[point, axis] * np.float64(points[point, axis] - points[0, axis]) / 18
            lightness += np.float64(gradients[point, axis]) ** 2 * points[point, 3] / 6
    # A body that is squashed flat has nowhere to go, so it only ever tries for a little more.
    push = min(max(volume - present, -0.1 * abs(volume)), 0.1 * abs(volume)) / lightness
    for point in range(len(gradients)):
        for axis in range(3):
            points[point, axis] += gradients[point, axis] * points[point, 3] * push
