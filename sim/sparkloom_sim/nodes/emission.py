"""When an emitter makes particles, and how many."""

from __future__ import annotations

import math
from functools import reduce
from typing import Any

from sparkloom_sim.expr.maths import cos_turns, sin_turns
from sparkloom_sim.expr.trace import ONE, ZERO, Expr, floor, maximum, minimum
from sparkloom_sim.expr.vectors import ORIGIN, TINY
from sparkloom_sim.nodes.scene import Camera
from sparkloom_sim.nodes.shapes import Placed
from sparkloom_sim.nodes.sources import MOST_PARTICLES
from sparkloom_sim.params import FIXED, Number, Toggle

_EMISSION: dict[str, Any] = {"group": "Emission"}
_UNFILLED: dict[str, Any] = {"group": "Emission", "when": {"fill": (None,)}}
_TIMING: dict[str, Any] = {"group": "Timing", "unit": "s", "modes": FIXED}


class Timing(Placed):
    start = Number(0, "When it begins to emit.", low=0, slider=(0, 10), **_TIMING)
    stop = Number(1, "When it stops emitting.", low=0, slider=(0, 10), optional=True, **_TIMING)
    repeat = Number(
        1,
        "Bursts again after each such interval.",
        low=1e-3,
        slider=(0.05, 5),
        optional=True,
        when={"fill": (None,)},
        **_TIMING,
    )
    cap = Number(
        1000,
        "Drops births while this many are alive.",
        group="Timing",
        low=0,
        high=MOST_PARTICLES,
        slider=(0, 100_000),
        whole=True,
        modes=FIXED,
        optional=True,
    )
    warn_at_cap = Toggle(
        True, "Says how many births the cap dropped. Turn it off where a full pool is meant.", group="Timing"
    )
    per_screen_area = Toggle(
        False,
        "Level of detail: scales births by how much of the Camera's picture the shape covers.",
        group="Timing",
        when={"fill": (None,)},
    )


class Emission(Timing):
    rate = Number(100, "Births in a second.", unit="1/s", low=0, high=1e8, slider=(0, 5000), **_UNFILLED)
    variance = Number(
        0,
        "The rate strays up to this far on each step.",
        unit="1/s",
        low=0,
        high=1e8,
        slider=(0, 1000),
        **_UNFILLED,
    )
    burst = Number(
        0,
        "Births all at once: at the start or, with a trigger, for each event.",
        low=0,
        high=MOST_PARTICLES,
        slider=(0, 1000),
        whole=True,
        **_UNFILLED,
    )
    per_metre = Number(
        0,
        "Births for each metre that the emitter moves.",
        unit="1/m",
        low=0,
        high=1e6,
        slider=(0, 100),
        **_UNFILLED,
    )
    fill = Number(
        0.1,
        "Fills the shape once, with a lattice of this spacing, in place of the rate and the burst.",
        unit="m",
        low=1e-4,
        slider=(0.01, 1),
        modes=FIXED,
        optional=True,
        **_EMISSION,
    )

    def births_per_second(self) -> Expr:
        steady = maximum(self.rate + self.dice("variance").signed() * self.variance, 0)
        speed = minimum(self.velocity_at(ORIGIN).length(), 1e6) if self.moves else ZERO
        return (steady + self.per_metre * speed) * self._detail()

    def births_in_burst(self) -> Expr:
        return floor(self.burst * self._detail() + 0.5)

    def _detail(self) -> Expr:
        """The area of a ball as wide as the shape, in squares of the picture's height. At most 1."""
        camera = self.graph.camera(self.particle) if self.per_screen_area else None
        if not isinstance(camera, Camera):
            return ONE
        low, high = self.geometry().bounds()
        height = camera.height
        if camera.projection == "perspective":
            distance = (self.pose().to_world((low + high) * 0.5) - camera.position).length()
            height = 2 * distance * sin_turns(camera.fov / 720) / cos_turns(camera.fov / 720)
        share = reduce(maximum, high - low) / maximum(height, TINY)
        return minimum(share * share * (math.pi / 4), 1)
