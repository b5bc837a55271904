"""An artist's mannequin. Its measures are for one 1.8 m tall, with its hips at the origin, facing +Z."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sparkloom_sim.geometry import solids
from sparkloom_sim.geometry.joints import Joining, joint_between, turned
from sparkloom_sim.geometry.rigs import Copies, Part, Rig, rigged
from sparkloom_sim.geometry.solids import Array
from sparkloom_sim.geometry.steady import plain_length

HEIGHT = 1.8
_HIPS = np.array([0, 0.95, 0])  # above the soles
_GRAVITY = 9.81
_RINGS, _SIDES = 13, 20
_UP, _DOWN, _LEFT = (0, 1, 0), (0, -1, 0), (1, 0, 0)


class _Limb(NamedTuple):
    """As it stands to attention, with the soles at a height of 0."""

    name: str
    parent: str | None
    share: float  # of the mass
    centre: tuple[float, float, float]
    core: tuple[float, float, float]  # half the size of the box that it is rounded from
    rounding: tuple[float, float]  # at the bottom of the core and at the top
    size: tuple[float, float, float]  # half that of the wood
    outline: tuple[float, ...]  # its width at even steps, upwards, or forwards for a foot
    bluntness: float  # of its ends. 2 is an egg's
    joint: Joining | None = None
    ball: float = 0  # the radius of the one at its joint


def _pin(
    position: tuple[float, ...],
    axis: tuple[float, ...],
    swing: float,
    twist: float,
    lean: tuple[float, ...] | None = None,
) -> Joining:
    return Joining(position, axis, False, swing, (-twist, twist), lean)


# fmt: off
_TRUNK = (
    _Limb("pelvis", None, 0.15, (0, 0.975, 0), (0.055, 0.012, 0), (0.1, 0.1),
          (0.155, 0.112, 0.105), (0.5, 0.9, 1, 0.93, 0.8), 4.5),
    _Limb("waist", "pelvis", 0.1, (0, 1.125, 0), (0, 0, 0), (0.088, 0.088),
          (0.098, 0.088, 0.085), (1, 1), 2, _pin((0, 1.07, 0), _UP, 22, 15, (0, 1, 0.17))),
    _Limb("chest", "waist", 0.24, (0, 1.335, 0), (0.056, 0.055, 0), (0.094, 0.106),
          (0.171, 0.165, 0.113), (0.62, 0.78, 0.97, 1, 0.92), 4.5,
          _pin((0, 1.18, 0), _UP, 22, 25, (0, 1, 0.17))),
    _Limb("head", "chest", 0.08, (0, 1.678, 0.008), (0, 0.032, 0), (0.07, 0.092),
          (0.09, 0.122, 0.102), (0.72, 0.9, 1, 1), 2.2, _pin((0, 1.52, 0), _UP, 40, 65, (0, 1, 0.1)), 0.046),
)
_LEFT_SIDE = (
    _Limb("upper arm", "chest", 0.03, (0.214, 1.29, 0), (0, 0.147, 0), (0.036, 0.05),
          (0.049, 0.132, 0.051), (0.72, 0.88, 1, 0.95), 6,
          _pin((0.214, 1.44, 0), _DOWN, 95, 60, (1, -0.45, 0.6))._replace(collides=True), 0.049),
    _Limb("forearm", "upper arm", 0.02, (0.214, 1.015, 0), (0, 0.128, 0), (0.025, 0.042),
          (0.04, 0.117, 0.042), (0.6, 0.76, 1, 0.92), 6,
          Joining((0.214, 1.145, 0), _LEFT, True, twist=(-140, 0)), 0.035),
    _Limb("hand", "forearm", 0.01, (0.214, 0.79, 0), (0, 0.06, 0.02), (0.017, 0.022),
          (0.023, 0.086, 0.046), (0.75, 1, 1, 0.65), 3, _pin((0.214, 0.887, 0), _DOWN, 45, 70), 0.024),
    _Limb("thigh", "pelvis", 0.095, (0.09, 0.7, 0), (0, 0.2, 0), (0.05, 0.083),
          (0.076, 0.184, 0.08), (0.64, 0.8, 0.97, 1, 0.9), 7,
          _pin((0.09, 0.905, 0), _DOWN, 60, 35, (0.12, -1, 0.9)), 0.06),
    _Limb("shin", "thigh", 0.045, (0.09, 0.29, 0), (0, 0.2, 0), (0.033, 0.059),
          (0.055, 0.188, 0.058), (0.56, 0.64, 0.88, 1, 0.84), 7,
          Joining((0.09, 0.497, 0), _LEFT, True, twist=(0, 140)), 0.047),
    _Limb("foot", "shin", 0.015, (0.09, 0.034, 0.06), (0.01, 0, 0.088), (0.034, 0.034),
          (0.047, 0.037, 0.124), (0.85, 0.95, 1, 0.8), 4,
          _pin((0.09, 0.088, 0), _DOWN, 32, 15, (0, -1, -0.2)), 0.032),
)

# Degrees about X, then Z, at each joint. Sides differ, as one that was even would only fold up.
POSES: dict[str, dict[str, tuple[float, float]]] = {
    "standing": {
        "chest": (4, 2), "head": (5, -5),
        "left upper arm": (-8, 12), "left forearm": (-25, 0),
        "right upper arm": (6, -10), "right forearm": (-15, 0),
        "left thigh": (-16, 6), "left shin": (24, 0), "left foot": (-6, 0),
        "right thigh": (-3, -3), "right shin": (6, 0),
    },
    "running": {
        "waist": (6, 0), "chest": (6, 0), "head": (-8, 0),
        "left upper arm": (18, 30), "left forearm": (-80, 0),
        "right upper arm": (-55, -15), "right forearm": (-85, 0),
        "left thigh": (-60, 4), "left shin": (55, 0),
        "right thigh": (14, -8), "right shin": (50, 0), "right foot": (25, 0),
    },
    "spread": {
        "head": (-10, 0),
        "left upper arm": (-10, 105), "left forearm": (-25, 0),
        "right upper arm": (-10, -95), "right forearm": (-35, 0),
        "left thigh": (-12, 26), "left shin": (20, 0),
        "right thigh": (-5, -22), "right shin": (10, 0),
    },
}
# fmt: on


def _on_side(limb: _Limb, side: str) -> _Limb:
    def mirrored(point: tuple[float, ...]) -> tuple[float, float, float]:
        return point[0] * (1 if side == "left" else -1), point[1], point[2]

    joint = limb.joint
    assert joint
    return limb._replace(
        name=f"{side} {limb.name}",
        parent=limb.parent if limb.parent in ("chest", "pelvis") else f"{side} {limb.parent}",
        centre=mirrored(limb.centre),
        joint=joint._replace(position=mirrored(joint.position), lean=joint.lean and mirrored(joint.lean)),
    )


_LIMBS = (*_TRUNK, *(_on_side(limb, side) for side in ("left", "right") for limb in _LEFT_SIDE))
PARTS = tuple(limb.name for limb in _LIMBS)


def _wood(limb: _Limb) -> Array:
    heights = -np.cos(np.linspace(0, np.pi, _RINGS))
    heights = np.sign(heights) * np.abs(heights) ** (2 / limb.bluntness) ** 0.4
    outline = np.polynomial.Polynomial.fit(
        np.linspace(-1, 1, len(limb.outline)), limb.outline, len(limb.outline) - 1
    )
    radii = outline(heights) * (1 - np.abs(heights) ** limb.bluntness) ** (1 / max(limb.bluntness * 0.6, 2))
    corners = solids.lathed(radii, heights, _SIDES)
    if limb.name.endswith("foot"):
        corners = corners[..., [0, 2, 1]] * (1, -1, 1)
        sole, instep = np.maximum(corners[..., 1] * 1.4, -0.92), 0.75 - 0.55 * corners[..., 2]
        corners[..., 1] = np.where(corners[..., 1] < 0, sole, corners[..., 1] * instep)
    return corners * limb.size


def _solid(limb: _Limb, scale: float) -> solids.Solid:
    low, high = limb.rounding
    taper = (high - low) / (2 * limb.core[1]) if limb.core[1] else 0
    body = solids.rounded_box(
        np.multiply(limb.core, scale), (low + high) / 2 * scale, _wood(limb) * scale, taper
    )
    if not (limb.joint and limb.ball):
        return body
    at = np.subtract(limb.joint.position, limb.centre)
    ball = solids.capsule(limb.ball, 0.05 if limb.name == "head" else 0, 16) + at
    return body._replace(corners=np.concatenate([body.corners, ball * scale]))


@lru_cache(maxsize=8)
def mannequin(height: float, pose: str, copies: Copies) -> Rig:
    scale, joints = height / HEIGHT, []
    centres = np.array([limb.centre for limb in _LIMBS])
    parts: list[Part] = []
    for number, limb in enumerate(_LIMBS):
        origin, axes = (limb.centre - _HIPS) * scale, np.eye(3)
        if limb.joint:
            parent, at = PARTS.index(limb.parent), np.array(limb.joint.position)
            ends, (forward, sideways) = [number, parent], POSES[pose].get(limb.name, (0, 0))
            joining = limb.joint._replace(position=tuple(at * scale))
            joints.append(
                joint := joint_between(joining, ends, centres[ends] * scale, np.array([axes, axes]))
            )
            # The torque, for each kilogram of the whole, that would hold all beyond it out level.
            levers = [each.share * plain_length(each.centre - at) for each in _beyond(limb)]
            joint["friction"] = _GRAVITY * sum(levers) * scale
            axes = parts[parent].axes @ turned((0, 0, 1), sideways) @ turned(_LEFT, forward)
            socket = parts[parent].origin + parts[parent].axes @ joint["other_place"][0]
            origin = socket - axes @ joint["place"][0]
        parts.append(Part(_solid(limb, scale), origin, axes, limb.share))
    return rigged(parts, copies, np.concatenate(joints))


def _beyond(limb: _Limb) -> list[_Limb]:
    return [limb, *(each for child in _LIMBS if child.parent == limb.name for each in _beyond(child))]
