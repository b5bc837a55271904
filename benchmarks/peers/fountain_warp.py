"""Fountain in NVIDIA Warp on the CPU: one fused kernel, ring-buffer respawn."""

import math

import warp as wp

wp.config.log_level = wp.LOG_ERROR
wp.set_module_options({"enable_backward": False, "fast_math": True, "optimization_level": 3})

DT, LIFE, DRAG, BOUNCE = 1 / 60, 2.0, 0.3, 0.5
COS_CONE = math.cos(math.radians(20))


@wp.kernel
def advance(
    pos: wp.array(dtype=wp.vec3),
    vel: wp.array(dtype=wp.vec3),
    age: wp.array(dtype=float),
    color: wp.array(dtype=wp.vec4),
    size: wp.array(dtype=float),
    head: int,
    births: int,
    seed: int,
):
    i = wp.tid()
    p = pos[i]
    v = vel[i]
    a = age[i]
    slot = i - head
    if slot < 0:
        slot += pos.shape[0]
    if slot < births:  # the oldest particles die and are reborn
        rng = wp.rand_init(seed, i)
        cz = 1.0 - wp.randf(rng) * (1.0 - COS_CONE)
        phi = wp.randf(rng) * wp.tau
        r = wp.sqrt(1.0 - cz * cz)
        v = wp.vec3(r * wp.cos(phi), r * wp.sin(phi), cz) * wp.randf(rng, 4.0, 6.0)
        p = wp.vec3(0.0, 0.0, 0.1)
        a = 0.0
    if a < LIFE:
        v = (v + wp.vec3(0.0, 0.0, -9.81 * DT)) * (1.0 - DRAG * DT)
        p += v * DT
        if p[2] < 0.0:
            p = wp.vec3(p[0], p[1], -BOUNCE * p[2])
            v = wp.vec3(v[0], v[1], -BOUNCE * v[2])
        a += DT
        t = a * (1.0 / LIFE)
        pos[i] = p
        vel[i] = v
        age[i] = a
        color[i] = wp.lerp(wp.vec4(1.0, 0.9, 0.3, 1.0), wp.vec4(0.8, 0.1, 0.0, 0.0), t)
        size[i] = wp.lerp(0.1, 0.02, t)


class Fountain:
    def __init__(self, n):
        wp.set_device("cpu")
        self.n, self.frame, self.born = n, 0, 0
        self.pos, self.vel = wp.zeros(n, dtype=wp.vec3), wp.zeros(n, dtype=wp.vec3)
        self.age = wp.full(n, 1e9, dtype=float)
        self.color, self.size = wp.zeros(n, dtype=wp.vec4), wp.zeros(n, dtype=float)
        # A recorded launch skips Warp's per-call argument packing.
        self.launch = wp.launch(
            advance, n, [self.pos, self.vel, self.age, self.color, self.size, 0, 0, 0], record_cmd=True
        )

    def step(self):
        self.frame += 1
        total = self.frame * self.n // round(LIFE / DT)
        for index, value in ((5, self.born % self.n), (6, total - self.born), (7, self.frame)):
            self.launch.set_param_at_index(index, value)
        self.born = total
        self.launch.launch()  # synchronous on the CPU

    def heights(self):
        return self.pos.numpy()[self.age.numpy() < LIFE + DT / 2, 2]
