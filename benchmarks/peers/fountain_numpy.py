"""Fountain in typical plain numpy: (N,3) float32 arrays, boolean-mask compaction."""

import numpy as np

F = np.float32
DT, LIFE, DRAG, BOUNCE = 1 / 60, 2.0, 0.3, 0.5
COS_CONE = float(np.cos(np.radians(20)))
GRAVITY = np.array([0, 0, -9.81], F)
COLOR0, COLOR1 = np.array([1, 0.9, 0.3, 1], F), np.array([0.8, 0.1, 0, 0], F)
SIZE0, SIZE1 = 0.1, 0.02


class Fountain:
    def __init__(self, n):
        self.per_step, self.owed = n / LIFE * DT, 0.0
        self.rng = np.random.default_rng(1)
        self.pos, self.vel, self.age = np.empty((0, 3), F), np.empty((0, 3), F), np.empty(0, F)

    def step(self):
        alive = self.age < LIFE - DT / 2
        self.owed += self.per_step
        k = int(self.owed)
        self.owed -= k
        u, v, w = self.rng.random((3, k), F)
        cz, phi = 1 - u * (1 - COS_CONE), v * (2 * np.pi)
        r = np.sqrt(1 - cz * cz)
        new_vel = np.stack([r * np.cos(phi), r * np.sin(phi), cz], 1) * (4 + 2 * w)[:, None]
        self.pos = pos = np.concatenate([self.pos[alive], np.tile(F([0, 0, 0.1]), (k, 1))])
        self.vel = vel = np.concatenate([self.vel[alive], new_vel])
        self.age = age = np.concatenate([self.age[alive], np.zeros(k, F)])

        vel += GRAVITY * DT
        vel *= 1 - DRAG * DT
        pos += vel * DT
        hit = pos[:, 2] < 0
        pos[hit, 2] *= -BOUNCE
        vel[hit, 2] *= -BOUNCE
        age += DT
        t = age / LIFE
        self.color = COLOR0 + (COLOR1 - COLOR0) * t[:, None]
        self.size = SIZE0 + (SIZE1 - SIZE0) * t

    def heights(self):
        return self.pos[:, 2]
