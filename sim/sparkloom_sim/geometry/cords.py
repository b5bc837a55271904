"""Smooth lines through joined particles, and the tubes and chain links that clothe them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkloom_sim.geometry.skin import Floats, Indices, Skin, dots, grid_faces, lengths, unit

WIRE = 0.15  # the radius of a link's wire, in widths of the link
WIDEST_LINK = 0.9  # in distances from one particle to the next


class Cords(NamedTuple):
    """Corners of lines, from root to tip."""

    joined: NDArray[np.bool_]  # to the next
    rows: Indices  # the nearest particle
    strand: Indices
    position: Floats
    tangent: Floats
    width: Floats
    colour: Floats  # sRGB with straight alpha
    along: Floats  # from 0 at its strand's root to 1 at the tip
    distance: Floats  # from the root at birth, in metres

    @property
    def firsts(self) -> NDArray[np.bool_]:
        """Whether each corner begins a line."""
        return ~np.roll(self.joined, 1)

    @property
    def counts(self) -> Indices:
        """Of corners in each line."""
        return np.diff(np.flatnonzero(~self.joined), prepend=-1)

    def smoothed(self, steps: int) -> Cords:
        """Each segment becomes `steps` of a cubic, which passes through the corners along their tangents."""
        counts = np.where(self.joined, steps, 1)
        start = np.arange(len(counts)).repeat(counts)
        end = start + self.joined[start]
        part = ((np.arange(len(start)) - (counts.cumsum() - counts)[start]) / steps).astype(np.float32)
        chord, t = self.position[end] - self.position[start], part[:, None]
        span = lengths(chord)[:, None]
        lean_in, lean_out = self.tangent[start] * span - chord, chord - self.tangent[end] * span
        position = self.position[start] + t * (chord + (1 - t) * (lean_in + (lean_out - lean_in) * t))

        def between(values: Floats) -> Floats:
            mixed: Floats = values[start] + (values[end] - values[start]) * (t if values.ndim > 1 else part)
            return mixed

        joined = self.joined[start]
        return Cords(
            joined,
            self.rows[np.where(part > 0.5, end, start)],
            self.strand[start],
            position,
            tangents(position, joined),
            *map(between, (self.width, self.colour, self.along, self.distance)),
        )


def tangents(position: Floats, joined: NDArray[np.bool_]) -> Floats:
    """Half way between the segments that meet at each corner. A line of no length points down."""
    onwards = unit(np.roll(position, -1, axis=0) - position) * joined[:, None]
    tangent = unit(onwards + np.roll(onwards, 1, axis=0))
    tangent[lengths(tangent) < 0.5] = (0, -1, 0)
    return tangent


def tubes(cords: Cords, sides: int) -> Skin:
    """With rounded ends. `uv` is the share of the way round, and the distance along in widths."""
    across = _untwisted(cords.tangent, cords.firsts)
    counts = 1 + 2 * cords.firsts + 2 * ~cords.joined
    corner = np.arange(len(counts)).repeat(counts)
    nth = np.arange(len(corner)) - (counts.cumsum() - counts)[corner]
    tilt = (np.pi / 4 * (nth - 2 * cords.firsts[corner])).astype(np.float32)[:, None, None]
    tangent, round = cords.tangent[corner], np.linspace(0, 1, sides + 1, dtype=np.float32)
    normals = _circles(across[corner], np.cross(tangent, across[corner]), sides) * np.cos(tilt)
    normals += tangent[:, None] * np.sin(tilt)
    points = cords.position[corner, None] + normals * cords.width[corner, None, None] / 2
    rings = np.flatnonzero(cords.joined[corner] | (nth < 2))
    widest = np.maximum.reduceat(cords.width, np.flatnonzero(cords.firsts)).repeat(cords.counts)
    turns = (cords.distance / np.maximum(widest, 1e-9))[corner, None]
    corner = corner.repeat(sides + 1)
    return Skin(
        grid_faces(rings, rings + 1, sides),
        points.reshape(-1, 3),
        normals.reshape(-1, 3),
        np.stack(np.broadcast_arrays(round, turns), axis=2).reshape(-1, 2),
        cords.rows[corner],
        cords.colour[corner],
        cords.tangent[corner],
    )


def links(cords: Cords, sides: int) -> Skin:
    """One for each segment, at a right angle to the last. Their wires touch at the particles."""
    start = np.flatnonzero(cords.joined)
    chord = cords.position[start + 1] - cords.position[start]
    tangent = np.where(lengths(chord)[:, None] > 1e-9, unit(chord), cords.tangent[start])
    across = _untwisted(tangent, cords.firsts[start])
    flat = np.cross(tangent, across)
    is_turned = (cords.rows[start] % 2 == 1)[:, None]
    across, flat = np.where(is_turned, flat, across), np.where(is_turned, -across, flat)
    width = np.minimum(cords.width[start], WIDEST_LINK * lengths(chord))[:, None, None]

    half_turn = np.linspace(0, np.pi, sides + 1, dtype=np.float32)
    angle, end = np.concatenate([half_turn, half_turn + np.pi])[:, None], np.repeat([1, 0], sides + 1)
    outwards = across[:, None] * np.cos(angle) + tangent[:, None] * np.sin(angle)
    corner, bend = start[:, None] + end, 0.5 - WIRE
    inset = tangent[:, None] * ((1 - 2 * end[:, None]) * (bend - WIRE)).astype(np.float32)
    wire = cords.position[corner] + (inset + outwards * bend) * width
    normals = _circles(outwards, flat[:, None], sides)
    points = wire[:, :, None] + normals * (WIRE * width[..., None])
    rings, corner = np.arange(corner.size).reshape(corner.shape), corner.ravel().repeat(sides + 1)
    return Skin(
        grid_faces(rings.ravel(), np.roll(rings, -1, axis=1).ravel(), sides),
        points.reshape(-1, 3),
        normals.reshape(-1, 3),
        np.zeros((len(corner), 2), np.float32),
        cords.rows[corner],
        cords.colour[corner],
        cords.tangent[corner],
    )


def _circles(first: Floats, second: Floats, sides: int) -> Floats:
    """Turning from one direction towards the other."""
    angle = np.linspace(0, 2 * np.pi, sides + 1, dtype=np.float32)[:, None]
    circles: Floats = first[..., None, :] * np.cos(angle) + second[..., None, :] * np.sin(angle)
    return circles


def _untwisted(tangent: Floats, firsts: NDArray[np.bool_]) -> Floats:
    """A direction across each tangent, carried along its line with the least turning.

    Each tangent gets one of its own, and the twists from each to the next are summed and taken out.
    """
    # A line's first one must turn smoothly as the line swings. It cannot at this one slant, which is rare.
    slant = unit(np.array([0.35, 0.45, 0.82], np.float32))
    own = unit(_carried(unit(np.cross(slant, np.eye(3, dtype=np.float32)[0])), -slant, tangent))
    other = np.cross(tangent, own)
    carried = _carried(np.roll(own, 1, axis=0), np.roll(tangent, 1, axis=0), tangent)
    twist = np.arctan2(dots(carried, other), dots(carried, own)).cumsum(dtype=float)
    twist -= twist[np.flatnonzero(firsts)][firsts.cumsum() - 1]
    turn = twist.astype(np.float32)[:, None]
    across: Floats = own * np.cos(turn) + other * np.sin(turn)
    return across


def _carried(across: Floats, before: Floats, after: Floats) -> Floats:
    """What lies across `before`, after the least turn that takes that to `after`."""
    middle = unit(before + after)
    carried: Floats = across - 2 * middle * dots(across, middle)[:, None]
    return carried
