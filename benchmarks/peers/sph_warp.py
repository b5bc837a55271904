"""Weakly compressible SPH in NVIDIA Warp on the CPU: a hash grid, a density pass and a force pass."""

import math

import warp as wp

wp.config.log_level = wp.LOG_ERROR
wp.set_module_options({"enable_backward": False, "fast_math": True, "optimization_level": 3})

SPACING = 0.02
H, REST, STIFFNESS, VISCOSITY, DT = 2 * SPACING, 1000.0, 400.0, 0.005, 5e-4
MASS = REST * SPACING**3
POLY6, SPIKY = MASS * 315 / (64 * math.pi * H**9), MASS * 45 / (math.pi * H**6)
Vectors, Numbers = wp.array(dtype=wp.vec3), wp.array(dtype=float)


@wp.kernel
def sum_density(grid: wp.uint64, x: Vectors, rho: Numbers):
    i = wp.hash_grid_point_id(grid, wp.tid())
    p = x[i]
    total = float(0.0)  # noqa: UP018 (Warp's way to declare a variable)
    for j in wp.hash_grid_query(grid, p, H):
        w = wp.max(H * H - wp.length_sq(p - x[j]), 0.0)
        total += w * w * w
    rho[i] = wp.max(POLY6 * total, REST)


@wp.kernel
def advance(
    grid: wp.uint64, x: Vectors, v: Vectors, rho: Numbers, x_out: Vectors, v_out: Vectors, box: wp.vec3
):
    i = wp.hash_grid_point_id(grid, wp.tid())
    p = x[i]
    u = v[i]
    own = rho[i]
    a = wp.vec3()
    for j in wp.hash_grid_query(grid, p, H):
        d = p - x[j]
        squared = wp.length_sq(d)
        if squared < H * H and squared > 1e-12:
            r = wp.sqrt(squared)
            pressure = 0.5 * STIFFNESS * (own + rho[j] - 2.0 * REST) / own
            a += (d * (pressure * (H - r) / r) + (v[j] - u) * VISCOSITY) * ((H - r) / rho[j])
    u += (a * SPIKY + wp.vec3(0.0, -9.81, 0.0)) * DT
    q = wp.min(wp.max(p + u * DT, wp.vec3()), box)
    x_out[i] = q
    v_out[i] = (q - p) / DT


class Water:
    def __init__(self, places, tank) -> None:
        wp.set_device("cpu")
        self.count, self.tank, self.grid = len(places), wp.vec3(*tank), wp.HashGrid(64, 32, 32)
        self.now = wp.array(places, dtype=wp.vec3), wp.zeros(self.count, dtype=wp.vec3)
        self.next, self.rho = tuple(map(wp.clone, self.now)), wp.zeros(self.count)

    def step(self) -> None:
        self.grid.build(self.now[0], H)
        wp.launch(sum_density, self.count, [self.grid.id, self.now[0], self.rho])
        wp.launch(advance, self.count, [self.grid.id, *self.now, self.rho, *self.next, self.tank])
        self.now, self.next = self.next, self.now
