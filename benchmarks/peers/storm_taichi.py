"""The storm in Taichi on the CPU: one kernel, a free list for the embers and a ring for their sparks.

It has the same noise as Sparkloom. Its collisions test only the end of each step, which is less work.
"""

import math
import os

import numpy as np
import taichi as ti

from peers.pinning import pin_workers

DT, DRAG, BOUNCE, SPARK_LIFE = 1 / 60, 0.3, 0.5, 0.25
BALL, BALL_RADIUS, BOX, BOX_HALF = (0.5, 0.9, 0.0), 0.3, (-1.2, 0.25, 0.0), 0.25
COS_CONE = math.cos(math.radians(20))
vec3, vec4 = ti.math.vec3, ti.math.vec4


@ti.func
def curl(point, phase):
    skewed = point + point.sum() * (1 / 3)
    cell = ti.floor(skewed)
    within, whole = skewed - cell, ti.cast(cell, ti.i32)
    x, y, z = within
    first, second = ti.i32(x >= y) + ti.i32(x >= z), ti.i32(y > x) + ti.i32(y >= z)
    ranks = ti.Vector([first, second, 3 - first - second])
    total = vec3(0.0)
    for corner in ti.static(range(4)):
        step = ti.cast(ranks >= 3 - corner, ti.i32)
        offset = within - step
        offset -= offset.sum() * (1 / 6)
        key = ti.u32((whole + step).dot(ti.Vector([0x2C1B3C6D, 0x297A2D39, 0x5BD1E995])))
        key = (key ^ (key >> 16)) * ti.u32(0x85EBCA6B)
        key = (key ^ (key >> 13)) * ti.u32(0xC2B2AE35)
        bits = ti.i32(key ^ (key >> 16))
        saw = ti.cast(ti.Vector([bits, bits << 10, bits << 20]) + phase, ti.f32) * 2.0**-31
        weight = ti.max(0.5 - offset.norm_sqr(), 0.0)
        total += (saw * (1 - ti.abs(saw))).cross(offset) * (weight * weight)
    return total * 79


@ti.func
def bounced(p, v, normal, depth):
    return p + normal * (depth * (1 + BOUNCE)), v - normal * ((1 + BOUNCE) * ti.min(v.dot(normal), 0.0))


@ti.func
def cone(lowest):
    y, turn = 1 - ti.random() * (1 - lowest), ti.random() * math.tau
    radius = ti.sqrt(ti.max(1 - y * y, 0.0))
    return vec3(radius * ti.cos(turn), y, radius * ti.sin(turn))


class Storm:
    def __init__(self, n):
        ti.init(ti.cpu, cpu_max_num_threads=os.cpu_count(), log_level=ti.ERROR)
        self.n, self.frame, self.born = n, 0, 0
        slots, ring = int(n * 1.03), int(n * SPARK_LIFE / 2 * 1.15)
        pos, vel, colour = (ti.Vector.field(k, ti.f32, slots) for k in (3, 3, 4))
        age, pace, size = (ti.field(ti.f32, slots) for _ in range(3))  # age runs from 0 to 1
        spark_pos, spark_vel, spark_colour = (ti.Vector.field(k, ti.f32, ring) for k in (3, 3, 4))
        spark_age, spark_size = (ti.field(ti.f32, ring) for _ in range(2))
        free, tallies = ti.field(ti.i32, slots), ti.field(ti.i32, 2)  # free slots, and sparks ever made
        age.fill(2)
        spark_age.fill(2)
        free.from_numpy(np.arange(slots, dtype=np.int32)[::-1].copy())
        tallies[0] = slots

        @ti.kernel
        def advance(births: ti.i32, phase: ti.i32):
            ti.loop_config(serialize=True)  # too few to be worth waking the workers
            for _ in range(ti.min(births, tallies[0])):
                tallies[0] = tallies[0] - 1
                i = free[tallies[0]]
                pos[i], vel[i] = vec3(0, 0.1, 0), cone(COS_CONE) * (4 + 2 * ti.random())
                age[i], pace[i] = 0.0, DT / (1 + 2 * ti.random())
            for i in range(slots):
                if age[i] < 1:
                    p, v, a = pos[i], vel[i], age[i] + pace[i]
                    push = curl(p * (1 / 1.5) + vec3(0.37, 0.71, 0.13), phase) * 4 + vec3(0, -9.81, 0)
                    v = (v + push * DT) * (1 - DRAG * DT)
                    p += v * DT
                    if p.y < 0:
                        p, v = bounced(p, v, vec3(0, 1, 0), -p.y)
                    away = p - vec3(BALL)
                    if away.norm_sqr() < BALL_RADIUS**2:
                        p, v = bounced(p, v, away.normalized(), BALL_RADIUS - away.norm())
                    away = p - vec3(BOX)
                    depths = BOX_HALF - ti.abs(away)
                    if depths.min() > 0:
                        face = ti.cast(depths == depths.min(), ti.f32) * ti.math.sign(away)
                        p, v = bounced(p, v, face, depths.min())
                    pos[i], vel[i], age[i] = p, v, a
                    colour[i] = ti.math.mix(vec4(1.0, 0.9, 0.3, 1.0), vec4(0.8, 0.1, 0.0, 0.0), a)
                    size[i] = ti.math.mix(0.1, 0.02, a)
                    if a >= 1:
                        free[ti.atomic_add(tallies[0], 1)] = i
                        spark = ti.atomic_add(tallies[1], 1) % ring
                        spark_pos[spark], spark_vel[spark], spark_age[spark] = p, cone(-1.0), 0.0
            for i in range(ring):
                if spark_age[i] < 1:
                    v, a = spark_vel[i] + vec3(0, -9.81 * DT, 0), spark_age[i] + DT / SPARK_LIFE
                    spark_pos[i], spark_vel[i], spark_age[i] = spark_pos[i] + v * DT, v, a
                    spark_colour[i], spark_size[i] = vec4(1.0, 1.0, 1.0, 1 - a), 0.02

        self.advance, self.pos, self.age, self.spark_age = advance, pos, age, spark_age
        self.step()
        pin_workers()

    def step(self):
        self.frame += 1
        total = self.frame * self.n // 120
        self.advance(total - self.born, int(self.frame * DT * 0.2 % 1 * 2**32) - 2**31)
        self.born = total

    def heights(self):
        return self.pos.to_numpy()[self.age.to_numpy() < 1, 1]

    def sparks(self):
        return int((self.spark_age.to_numpy() < 1).sum())
