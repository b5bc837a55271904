"""What the parts of the rigid-body solver pass between them, and the memories that its nodes keep."""

from typing import Any

import numpy as np

from sparkloom_sim.geometry.solids import SOLID

# The force on a particle from colliders and from bodies, by the axis that the contact's normal is nearest to.
CONTACT_LOADS = tuple(f"{by} {side}.{axis}" for by in ("wall", "body") for side in "xyz" for axis in "xyz")
FEELER = ("feeler.x", "feeler.y", "feeler.z")  # from the particle to where it looks for colliders' edges
# The next two are kept on a body's first particle.
JOINT_LOADS = tuple(f"joint {row}" for row in range(9))
HIT = ("hit speed", "hit collider", *(f"hit {what}.{axis}" for what in ("at", "normal") for axis in "xyz"))
BROKEN = "broken"  # 1 on the particles of a body that has lost any
ROLE = "role"  # what a Joint node has made of a body
FELT = "felt"  # the wall that a feeler finds
WALL = ("distance", "normal", "velocity", "friction", "restitution", "number")

_VECTOR, _MATRIX = ("f8", 3), ("f8", 9)


def _record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


SITE = _record(place=_VECTOR, radius="f8", mass="f8", loads=("f8", len(CONTACT_LOADS)), row="i8", body="i8")

BODY = _record(
    **{name: SOLID[name] for name in SOLID.names or ()},
    first="i8",  # of its sites
    past="i8",
    friction="f8",
    restitution="f8",
    inverse_mass="f8",
    balance=_VECTOR,  # its centre of mass, in its own frame
    inertia=_MATRIX,  # in its own frame
    own_agility=_MATRIX,  # the inverse of that
    agility=_MATRIX,  # the same, in the world
    centre=_VECTOR,
    axes=_MATRIX,
    motion=("f8", 6),  # velocity, then spin
    travel=("f8", 6),  # the same, with what undoes errors of position
    stirred="i8",  # the last pass of the solver that changed its motion
    paired_at=_VECTOR,
    room="f8",
    hit=("f8", len(HIT)),
)

CONTACT = _record(
    site="i8",
    other="i8",  # a body. The last is the world
    point=_VECTOR,
    normal=_VECTOR,  # away from the other
    gap="f8",
    velocity=_VECTOR,  # of a collider or a pin
    friction="f8",  # infinite for a pin, which pulls too
    restitution="f8",
    number="f8",  # of a collider, from 1
    load="i8",  # where in its site's loads to keep its force, or -1
)

# One direction in which two bodies may push each other.
ROW = _record(
    one="i8",
    other="i8",
    push=("f8", 12),  # the impulse and the moment on each, for an impulse of 1
    move=("f8", 12),  # what that adds to their motion
    mass="f8",
    speed=("f8", 3),  # to reach, in each stage
    least="f8",
    most="f8",
    impulse="f8",
    held="f8",  # the impulse, before errors of position are mended
)
