"""Fountain in Taichi on the CPU: one fused kernel, ring-buffer respawn."""

import math
import os

import taichi as ti

from peers.pinning import pin_workers

DT, LIFE, DRAG, BOUNCE = 1 / 60, 2.0, 0.3, 0.5
COS_CONE = math.cos(math.radians(20))


class Fountain:
    def __init__(self, n):
        ti.init(ti.cpu, cpu_max_num_threads=os.cpu_count(), log_level=ti.ERROR)
        self.n, self.frame, self.born = n, 0, 0
        self.pos, self.vel, self.color = (ti.Vector.field(k, ti.f32, n) for k in (3, 3, 4))
        self.age, self.size = ti.field(ti.f32, n), ti.field(ti.f32, n)
        self.age.fill(1e9)

        @ti.kernel  # a plain closure launches faster than a @ti.data_oriented method
        def advance(head: ti.i32, births: ti.i32):
            for i in range(self.n):
                p, v, a = self.pos[i], self.vel[i], self.age[i]
                slot = i - head
                if slot < 0:
                    slot += self.n
                if slot < births:  # the oldest particles die and are reborn
                    cz = 1 - ti.random() * (1 - COS_CONE)
                    phi = ti.random() * math.tau
                    r = ti.sqrt(1 - cz * cz)
                    v = ti.Vector([r * ti.cos(phi), r * ti.sin(phi), cz]) * (4 + 2 * ti.random())
                    p = ti.Vector([0.0, 0.0, 0.1])
                    a = 0.0
                if a < LIFE:
                    v.z -= 9.81 * DT
                    v *= 1 - DRAG * DT
                    p += v * DT
                    flip = ti.select(p.z < 0, -BOUNCE, 1.0)
                    p.z *= flip
                    v.z *= flip
                    a += DT
                    t = a * (1 / LIFE)
                    self.pos[i], self.vel[i], self.age[i] = p, v, a
                    self.color[i] = ti.math.mix(
                        ti.Vector([1.0, 0.9, 0.3, 1.0]), ti.Vector([0.8, 0.1, 0.0, 0.0]), t
                    )
                    self.size[i] = ti.math.mix(0.1, 0.02, t)

        self.advance = advance
        self.step()
        pin_workers()

    def step(self):
        self.frame += 1
        total = self.frame * self.n // round(LIFE / DT)
        self.advance(self.born % self.n, total - self.born)  # synchronous on the CPU
        self.born = total

    def heights(self):
        return self.pos.to_numpy()[self.age.to_numpy() < LIFE + DT / 2, 2]
